package report

import (
	"io"

	"github.com/rung/rung/internal/decision"
	"github.com/rung/rung/internal/inert"
	"github.com/rung/rung/scoring"
)

// Inert is [inert.Text].
func Inert(s string) string { return inert.Text(s) }

// Cell is [inert.Cell].
func Cell(s string) string { return inert.Cell(s) }

// JSON is [inert.JSON].
func JSON(w io.Writer, v any) error { return inert.JSON(w, v) }

// GateIsRed is [decision.GateIsRed].
func GateIsRed(g scoring.Gate) bool { return decision.GateIsRed(g) }

// ExamIsRed is [decision.ExamIsRed].
func ExamIsRed(e scoring.Exam) bool { return decision.ExamIsRed(e) }

// ComparisonIsRed is [decision.ComparisonIsRed].
func ComparisonIsRed(c scoring.Comparison) bool { return decision.ComparisonIsRed(c) }
