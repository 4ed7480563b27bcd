package fleet

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/store"
)

func TestATokenIsReadAsPeoplePasteIt(t *testing.T) {
	f := newBuiltInFront(t)
	text := f.inviteText(store.Invitation{})
	want, err := ParseToken(text)
	check(t, err)
	if want.URL != "tls://"+f.options.Config.Fleet.Listen || !want.front.Certificate.Equal(f.options.Keys.certificatePin()) {
		t.Errorf("the token holds %+v", want)
	}
	for _, pasted := range []string{" " + text + "\r\n", "“" + text + "”", "`" + text + "`。", strings.ToUpper(text), text[:80] + "\n  " + text[80:], "\u200b" + text} {
		if got, err := ParseToken(pasted); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %v", pasted, err)
		}
	}
}

func TestATokenThatIsCutOrChangedAnywhereIsRefused(t *testing.T) {
	text := newBuiltInFront(t).inviteText(store.Invitation{})
	for i := range text {
		other := "a"
		if text[i] == 'a' {
			other = "b"
		}
		for _, damaged := range []string{text[:i], text[:i] + text[i+1:], text[:i] + other + text[i+1:]} {
			if _, err := ParseToken(damaged); !errors.Is(err, ErrDamagedToken) {
				t.Errorf("%s: %v", damaged, err)
			}
		}
	}
}

func FuzzParseToken(f *testing.F) {
	f.Add(tokenPrefix + tokenEncoding.EncodeToString(withChecksum(make([]byte, 90))))
	f.Fuzz(func(t *testing.T, text string) {
		if token, err := ParseToken(text); err == nil && token.secret == "" {
			t.Errorf("%q is a token with no secret", text)
		}
	})
}

func TestKeysAreMadeOnceAndNeverReplaced(t *testing.T) {
	dir := t.TempDir()
	first, firstErr := FrontKeys(dir)
	second, secondErr := FrontKeys(dir)
	file, statErr := os.Stat(filepath.Join(dir, KeysFile))
	check(t, firstErr, secondErr, statErr)
	if first.ID() != second.ID() || file.Mode().Perm() != 0o600 {
		t.Errorf("the keys are %s and then %s, in a file of mode %s", first.ID(), second.ID(), file.Mode())
	}
	if _, err := HostKeys(dir); !errors.Is(err, ErrKeys) {
		t.Errorf("a front's keys serve a host: %v", err)
	}
	check(t, os.Truncate(filepath.Join(dir, KeysFile), 40))
	if _, err := FrontKeys(dir); !errors.Is(err, ErrKeys) || strings.Contains(err.Error(), first.Signing[:20]) {
		t.Errorf("damaged keys: %v", err)
	}
}
