package run_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestProgressNamesASlowExamAndLeavesItOutOfThePace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t)
		s.toy.required = []string{"toy"}
		s.judge.before = func(asked string) error {
			if asked == "exam" {
				time.Sleep(time.Hour)
			}
			return nil
		}
		s.actor.before = func(string) error { time.Sleep(time.Minute); return nil }
		r := s.start(s.plan("live"))

		time.Sleep(30 * time.Minute)
		assert.Regexp(t, `^checking the judges, \d+ calls`, r.Progress())

		time.Sleep(31 * time.Minute)
		synctest.Wait()
		assert.Regexp(t, `^4/30 done, 4 running, .*, about 6m30s left$`, r.Progress())
		<-r.Done()
	})
}
