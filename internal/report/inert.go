package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// GitHub obeys ::name:: at the start of a line, where wrapping can put any word.
	colonCommand = regexp.MustCompile(`(^|[\s\p{Z}]):(:)`)
	// GitHub, Azure Pipelines and TeamCity obey ##[, ##vso[ and ##teamcity[ anywhere.
	hashCommand = regexp.MustCompile(`##(\w*)\[`)
)

// Inert makes text safe for a terminal and a CI log. Control, bidirectional and
// other invisible characters become Go escapes such as \x1b, and a backslash
// breaks each workflow command. Line breaks and tabs stay. Applying it twice
// changes nothing more.
func Inert(s string) string {
	s = visible(strings.ReplaceAll(s, "\r\n", "\n"))
	if strings.Contains(s, "::") {
		s = colonCommand.ReplaceAllString(s, `$1:\$2`)
	}
	if strings.Contains(s, "##") {
		s = hashCommand.ReplaceAllString(s, `##$1\[`)
	}
	return s
}

func visible(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, hidden) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		c, size := utf8.DecodeRuneInString(s)
		switch {
		case c == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case hidden(c):
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", c), "'"))
		default:
			b.WriteRune(c)
		}
		s = s[size:]
	}
	return b.String()
}

// hidden reports whether a character acts on a display, or is illegal in XML.
func hidden(c rune) bool {
	if c < utf8.RuneSelf {
		return c == 0x7f || c < ' ' && c != '\n' && c != '\t'
	}
	return unicode.In(c, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Noncharacter_Code_Point)
}

// line is Inert for text that must not start a line or a column of its own.
func line(s string) string {
	return strings.Join(strings.Fields(Inert(s)), " ")
}

// clip shortens s to at most n characters, the last of them an ellipsis.
func clip(s string, n int) string {
	if utf8.RuneCountInString(s) <= n {
		return s
	}
	return string([]rune(s)[:n-1]) + "…"
}
