package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func TestChangesCountNewFilesAndKeepSecretsOutOfThePatch(t *testing.T) {
	dir := newRepository(t)
	putFile(t, dir, "README.md", "bye\n")
	putFile(t, dir, "src/新 file.go", "one\ntwo\n")
	putFile(t, dir, "src/*", "star\n")
	putFile(t, dir, "src/.env", "KEY=hunter2\n")
	for path, want := range map[string]string{
		".":   "README.md+1-1 src/*+1-0 src/.env+1-0 src/新 file.go+2-0",
		"src": "src/*+1-0 src/.env+1-0 src/新 file.go+2-0",
	} {
		changes, err := Folder{Dir: dir}.Changes(t.Context(), "", path)
		var got []string
		for _, file := range changes.Files {
			got = append(got, fmt.Sprintf("%s+%d-%d", file.Path, file.Added, file.Removed))
		}
		isPatchRight := strings.Contains(changes.Patch, "+two") && !strings.Contains(changes.Patch, "hunter2")
		if err != nil || strings.Join(got, " ") != want || !isPatchRight {
			t.Errorf("%s: %q, %v\n%s", path, got, err, changes.Patch)
		}
	}
	if status := runGit(t, dir, "status", "--short", "src"); status != "?? src/" {
		t.Errorf("the index has changed: %q", status)
	}
}

func TestChangesStayInTheirFolder(t *testing.T) {
	dir := newRepository(t)
	putFile(t, dir, "README.md", "not theirs\n")
	putFile(t, dir, "app/a.txt", "theirs\n")
	folder := Folder{Dir: filepath.Join(dir, "app")}
	changes, err := folder.Changes(t.Context(), "", ".")
	if err != nil || len(changes.Files) != 1 || changes.Files[0].Path != "a.txt" {
		t.Errorf("got %+v, %v", changes, err)
	}
	if _, err := folder.Changes(t.Context(), "", ".."); !errors.Is(err, ErrOutside) {
		t.Errorf("got %v", err)
	}
}

func TestAPatchShowsNoSecretOfASubmodule(t *testing.T) {
	dir := newRepository(t)
	lib := addSubmodule(t, dir)
	putFile(t, lib, ".env", "KEY=hunter2\n")
	runGit(t, lib, "add", ".env")
	runGit(t, dir, "config", "diff.submodule", "diff")
	changes, err := Folder{Dir: dir}.Changes(t.Context(), "", ".")
	if err != nil || len(changes.Files) != 1 || strings.Contains(changes.Patch, "hunter2") {
		t.Errorf("got %+v, %v", changes, err)
	}
}

func TestAPatchShowsNoSecretOfADirectoryThatWasAFile(t *testing.T) {
	dir := newRepository(t)
	commitFile(t, dir, "settings", "old\n")
	runGit(t, dir, "rm", "settings")
	putFile(t, dir, "settings/.env", "KEY=hunter2\n")
	putFile(t, dir, "settings/colours", "blue\n")
	changes, err := Folder{Dir: dir}.Changes(t.Context(), "", ".")
	if err != nil || strings.Contains(changes.Patch, "hunter2") || !strings.Contains(changes.Patch, "+blue") {
		t.Errorf("got %+v, %v", changes, err)
	}
}

func TestChangesAreTheSameWhateverGitIsSetTo(t *testing.T) {
	dir := newRepository(t)
	commitFile(t, dir, "touched", "same\n")
	putFile(t, dir, "README.md", "bye\n")
	putFile(t, dir, "new", "text\n")
	later := time.Now().Add(time.Hour)
	if err := os.Chtimes(filepath.Join(dir, "touched"), later, later); err != nil {
		t.Fatal(err)
	}
	want, err := Folder{Dir: dir}.Changes(t.Context(), "", ".")
	if err != nil || len(want.Files) != 2 {
		t.Fatalf("got %+v, %v", want, err)
	}
	for _, setting := range []string{
		"diff.autoRefreshIndex=false", "diff.noprefix=true", "diff.mnemonicPrefix=true", "diff.external=false",
		"color.ui=always", "core.splitIndex=true", "core.untrackedCache=true",
	} {
		key, value, _ := strings.Cut(setting, "=")
		runGit(t, dir, "config", key, value)
		runGit(t, dir, "update-index", "--force-write-index")
		got, err := Folder{Dir: dir}.Changes(t.Context(), "", ".")
		if err != nil || !slices.Equal(got.Files, want.Files) || got.Patch != want.Patch {
			t.Errorf("with %s: got %+v, %v", setting, got, err)
		}
	}
}

// A file's name may hold tabs, line breaks and any other byte but zero.
func FuzzParseCounts(f *testing.F) {
	f.Add("README.md", uint16(1), uint16(0))
	f.Add("a\t1\t2\tb\n新.go", uint16(0), uint16(300))
	f.Fuzz(func(t *testing.T, name string, added, removed uint16) {
		name = strings.ReplaceAll(name, "\x00", "")
		got := parseCounts(fmt.Sprintf("%d\t%d\t%s\x00-\t-\tlogo.png\x00", added, removed, name))
		want := []chat.ChangedFile{{Path: name, Added: int(added), Removed: int(removed)}, {Path: "logo.png"}}
		if !slices.Equal(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}
