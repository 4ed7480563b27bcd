package front

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestFileNamesLeadNowhere(t *testing.T) {
	for name, want := range map[string]string{
		"../../x": "x", `..\..\x`: "x", "..": "file", "": "file", "-rf": "rf", ".env": "env", "报告 \"1\"\n.pdf": "报告__1__.pdf",
		"a" + strings.Repeat(".", 99) + "b": "b", strings.Repeat("𠀀", 99) + ".txt": strings.Repeat("𠀀", 46) + ".txt",
	} {
		if got := safeFileName(name); got != want {
			t.Errorf("%q is saved as %q", name, got)
		}
	}
	for head, want := range map[string]string{"\x89PNG\r\n\x1a\n": ".png", "\xff\xd8\xff": ".jpeg", "<svg>": ""} {
		if got := imageExtension([]byte(head)); got != want {
			t.Errorf("%q gets %q", head, got)
		}
	}
}

// FuzzFileName checks that a sender's name for a file becomes one short, visible name that needs no quotes.
func FuzzFileName(f *testing.F) {
	for _, name := range []string{"../../x", "-rf", "报告 \"1\"\n.pdf", "\xff/"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		safe := safeFileName(name)
		isOneName := filepath.IsLocal(safe) && filepath.Base(safe) == safe
		needsQuotes := strings.ContainsAny(safe, " \t\n\"'`$@\\") || strings.ContainsAny(safe[:1], ".-")
		if !isOneName || needsQuotes || utf8.RuneCountInString(safe) > maxNameLength {
			t.Errorf("%q is saved as %q", name, safe)
		}
	})
}
