package providers_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/rung/rung/providers"
)

func decodeError(t *testing.T, status int, header http.Header, body string) *providers.Error {
	t.Helper()
	_, err := endpoint(t, providers.Config{Key: testKey}).Decode(status, header, []byte(body))
	return failure(t, err)
}

func TestKinds(t *testing.T) {
	type row struct {
		status int
		body   string
	}
	tests := map[providers.Kind][]row{
		providers.Transient: {
			{408, ""}, {409, ""}, {500, `{"error":{"message":"model x not found in cache","code":null}}`}, {502, "<html>"}, {529, ""},
			{200, `{"choices":[{"finish_reason":"error","message":{"content":"Hel"}}]}`},
			{200, `{"choices":[{"message":{},"error":{"code":502,"message":"upstream"}}]}`},
		},
		providers.RateLimited: {
			{429, ""},
			{429, `{"error":{"message":"You exceeded your current quota","details":[{"violations":[{"quotaId":"RequestsPerMinute"}]}]}}`},
			{200, `{"error":{"code":"rate_limit_exceeded"}}`},
			{429, `{"error":"Limit on tokens per day (TPD). Please try again in 8.64s."}`},
			{429, `{"error":"You may send 20 requests per minute and 1,000 per day."}`},
		},
		providers.BadKey: {
			{401, ""}, {403, ""},
			{400, `{"error":{"message":"no","details":[{"reason":"API_KEY_INVALID"}]}}`},
			{400, `[{"error":{"message":"API key expired."}}]`},
			{400, `{"error":"Incorrect API key provided."}`},
			{200, `{"error":{"type":"authentication_error"}}`},
		},
		providers.UnknownModel: {
			{404, ""}, {410, ""},
			{400, `{"error":"The model old-one has been decommissioned."}`},
			{200, `{"error":"model 'made-up' not found"}`},
			{400, `{"error":{"code":"model_not_found"}}`},
			{400, `{"error":{"message":"made/up is not a valid model ID"}}`},
			{400, `{"error":"Model not found: made-up"}`},
			{400, `{"error":{"message":"Model Not Exist"}}`},
			{400, "{\"object\":\"error\",\"message\":\"The model `made-up` does not exist.\"}"},
		},
		providers.WrongAddress: {
			{405, ""},
			{200, `{"error":"Unexpected endpoint or method. (POST /chat/completions)"}`},
			{200, `{"error":{"message":"Unknown route"}}`},
			{200, `{"error":"Not Found"}`},
		},
		providers.Blocked: {
			{403, `{"error":{"type":"invalid_request_error","code":"misalignment_policy_violation","message":"Stopped."}}`},
			{200, `{"status":"failed","error":{"code":"misalignment_policy_violation"}}`},
		},
		providers.Quota: {
			{429, `{"error":"Limit on requests per day (RPD). Please try again in 7h12m."}`},
			{429, `{"error":"Monthly allowance used."}`},
			{200, `{"error":"Daily rate limit reached."}`},
			{402, `{"error":"pay"}`},
			{429, `{"error":{"type":"insufficient_quota"}}`},
			{429, `{"error":{"code":"project_spend_limit_exceeded"}}`},
			{429, `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`},
			{429, `{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}`},
			{400, `{"error":{"message":"Your credit balance is too low."}}`},
			{403, `{"error":"Your team doesn't have any credits yet."}`},
		},
		providers.Rejected: {
			{400, ""}, {413, ""},
			{422, `{"detail":[{"input":"Raise the spending limit."}]}`},
			{400, `{"error":{"message":"This model does not support temperature."}}`},
			{403, `{"error":{"message":"Your input was flagged."}}`},
			{403, `{"error":{"code":"cyber_policy"}}`},
			{400, `{"error":"Invalid text: misalignment_policy_violation, unexpected endpoint, per day"}`},
			{429, `{"error":{"message":"Request too large for made-up."}}`},
			{500, `{"error":{"message":"Context size has been exceeded."}}`},
			{500, `{"error":{"message":"tools param requires --jinja flag"}}`},
			{200, `{"error":{"code":"invalid_prompt"}}`},
		},
	}
	for want, rows := range tests {
		for _, r := range rows {
			assert.Equal(t, want, decodeError(t, r.status, nil, r.body).Kind, "%v", r)
		}
	}
}

func TestWhatHeadersSay(t *testing.T) {
	type h = http.Header
	tests := []struct {
		status int
		header h
		body   string
		kind   providers.Kind
		delay  time.Duration
	}{
		{429, h{"Retry-After": {"1.5"}}, "", providers.RateLimited, 1500 * time.Millisecond},
		{429, h{"Retry-After": {"2"}, "Retry-After-Ms": {"20"}}, "", providers.RateLimited, 20 * time.Millisecond},
		{503, h{"Retry-After": {"Tue, 01 Dec 2026 10:00:07 GMT"}, "Date": {"Tue, 01 Dec 2026 10:00:00 GMT"}}, "", providers.Transient, 7 * time.Second},
		{429, h{"Retry-After": {"-1"}}, "", providers.RateLimited, 0},
		{429, h{"Retry-After": {"NaN"}}, "", providers.RateLimited, 0},
		{429, h{"Retry-After": {"1e300"}}, "", providers.RateLimited, 24 * time.Hour},
		{429, nil, `{"error":{"details":[{},{"retryDelay":"12s"}]}}`, providers.RateLimited, 12 * time.Second},
		{429, nil, `{"error":"Please try again in 1m2.5s. Limit 30."}`, providers.RateLimited, 62500 * time.Millisecond},
		{429, nil, `{"error":"Try again in 20ms"}`, providers.RateLimited, 20 * time.Millisecond},
		{429, nil, `{"error":"Retry after 1 hour and 5 minutes"}`, providers.RateLimited, 65 * time.Minute},
		{429, nil, `{"error":"requests per day: try again in 7h12m"}`, providers.Quota, 432 * time.Minute},
		{403, h{"X-Should-Retry": {"true"}}, `{"error":{"code":"misalignment_policy_violation"}}`, providers.Blocked, 0},
		{402, h{"Retry-After": {"1"}}, "", providers.RateLimited, time.Second},
		{400, h{"X-Should-Retry": {"true"}}, "", providers.Transient, 0},
		{500, h{"X-Should-Retry": {"false"}}, "", providers.Rejected, 0},
	}
	for _, tt := range tests {
		got := decodeError(t, tt.status, tt.header, tt.body)
		assert.Equal(t, tt.kind, got.Kind, "%v", tt)
		assert.Equal(t, tt.delay, got.RetryAfter, "%v", tt)
		assert.EqualError(t, decodeError(t, tt.status, nil, tt.body), got.Error(), "a replay keeps few headers, and must say the same")
	}
}

func TestMessages(t *testing.T) {
	tests := map[string]string{
		`{"error":{"message":"Upstream:","metadata":{"raw":"busy"}}}`: "Upstream: busy",
		`{"detail":"Not Found"}`:                                           "Not Found",
		"upstream\nconnect \x1b error":                                     "upstream connect error",
		"<html>Your address: 192.0.2.1</html>":                             "Bad Gateway",
		`{"error":"bad key ` + testKey + `."}`:                             "bad key REDACTED.",
		`{"error":"bad key sk-proj-********wxyz. Or ****wxyz"}`:            "bad key REDACTED. Or REDACTED",
		`{"error":"in org-Abcdefghijklmnopqrstuvwx on a task-specific x"}`: "in REDACTED on a task-specific x",
		`{"error":"(org: 01234567-89ab-cdef-0123-456789abcdef)"}`:          "(org: REDACTED)",
		strings.Repeat("é", 9000):                                          strings.Repeat("é", 499) + "…",
	}
	for body, want := range tests {
		assert.Equal(t, want, decodeError(t, http.StatusBadGateway, nil, body).Message)
	}
}
