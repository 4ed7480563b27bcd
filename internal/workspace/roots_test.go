package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/botmux/botmux/internal/config"
)

func TestDirectoriesStayBelowTheRoots(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	for _, dir := range []string{"code/a b", "code2", "more/x"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(top, dir), 0o700))
	}
	err = errors.Join(err, os.Symlink("code", top+"/link"), os.Symlink("../code2", top+"/code/out"), os.WriteFile(top+"/code/file", nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	cfg := config.Config{Claude: config.Claude{Workdir: top + "/link", Roots: []string{top + "/more"}}}
	for path, want := range map[string]struct {
		dir string
		err error
	}{
		".": {top + "/code", nil}, "a b/": {top + "/code/a b", nil}, "../more/x": {top + "/more/x", nil},
		"none": {"", ErrNoDir}, "file": {"", ErrNoDir},
		"..": {"", ErrOutsideRoots}, "../code2": {"", ErrOutsideRoots}, "out": {"", ErrOutsideRoots}, top + "/none": {"", ErrOutsideRoots},
	} {
		if dir, err := Roots(cfg.Roots()).Dir(cfg.Claude.Workdir, path); dir != want.dir || !errors.Is(err, want.err) {
			t.Errorf("%s leads to %q, %v", path, dir, err)
		}
	}
}
