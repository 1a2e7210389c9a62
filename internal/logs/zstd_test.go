package logs_test

import (
	"testing"

	"github.com/rung/rung/internal/logs/zstdzip"
)

func TestMain(m *testing.M) {
	zstdzip.Register()
	m.Run()
}
