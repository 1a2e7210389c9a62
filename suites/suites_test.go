package suites_test

import (
	"testing"

	"github.com/rung/rung/suites"
)

func TestRung(t *testing.T) { suites.Run(t, suites.Config{}) }
