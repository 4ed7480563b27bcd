package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// gif is all that a file needs to be taken for a picture.
const gif = "GIF89a"

func TestOnlyAFoldersOwnFilesLeaveIt(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "app")
	for _, name := range []string{"other.txt", "app/a b.txt", "app/.env", "app/.env.example", "app/.git/config", "app/state/db", "app/sub/x"} {
		putFile(t, top, name, "text")
	}
	putFile(t, dir, "empty", "")
	err := errors.Join(
		os.Symlink("../other.txt", filepath.Join(dir, "out")),
		os.Symlink(".env", filepath.Join(dir, "alias")),
		os.Symlink("a b.txt", filepath.Join(dir, "in")),
		syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	folder := Folder{Dir: dir, Private: []string{filepath.Join(dir, "state")}}
	for path, want := range map[string]error{
		"a b.txt": nil, dir + "/a b.txt": nil, "in": nil, ".env.example": nil,
		"../other.txt": ErrOutside, "sub/../../other.txt": ErrOutside, top + "/other.txt": ErrOutside, "out": ErrOutside,
		".env": ErrPrivate, "alias": ErrPrivate, ".git/config": ErrPrivate, "state/db": ErrPrivate,
		"sub": ErrNotSendable, "empty": ErrNotSendable, "pipe": ErrNotSendable,
		"none": fs.ErrNotExist,
	} {
		to := filepath.Join(t.TempDir(), "copy")
		if _, err := folder.Copy(path, to); !errors.Is(err, want) || exists(to) != (want == nil) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestAPrivatePlaceStaysPrivateFromWithin(t *testing.T) {
	top := t.TempDir()
	for _, dir := range []string{".git", ".aws/sso", "state"} {
		putFile(t, top, dir+"/file", "text")
		folder := Folder{Dir: filepath.Join(top, dir), Private: []string{filepath.Join(top, "state")}}
		if _, err := folder.Copy("file", filepath.Join(t.TempDir(), "copy")); !errors.Is(err, ErrPrivate) {
			t.Errorf("in %s: got %v", dir, err)
		}
	}
}

func TestPicturesAreThoseOfTheFolderThatATextShows(t *testing.T) {
	top := t.TempDir()
	for _, name := range []string{"outside.gif", "app/a.gif", "app/my chart.gif"} {
		putFile(t, top, name, gif)
	}
	putFile(t, top, "app/text.gif", "no picture")
	folder := Folder{Dir: filepath.Join(top, "app")}
	const untouched = " ![x](../outside.gif) ![x](text.gif) ![x](https://a.example/a.gif) `![x](a.gif)`\n```\n![x](a.gif)\n```"
	text, paths := folder.Pictures(`![Sales](a.gif "title") ![](my%20chart.gif) ![again](<my chart.gif>)`+untouched, nil)
	if text != "🖼 Sales 🖼 my chart.gif 🖼 again"+untouched || !slices.Equal(paths, []string{"a.gif", "my chart.gif"}) {
		t.Errorf("got %q and %q", text, paths)
	}
}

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

func TestNearMisses(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"payment", "web", "apps/infra", "node_modules/infra", ".cache/infra", "blog"} {
		putFile(t, root, dir+"/file", "")
	}
	for name, want := range map[string]string{"payments": "payment", "Infra": "apps/infra", "blgo": "blog", "fix": "", "why": "", "we": ""} {
		got := strings.ReplaceAll(strings.Join(NearMisses([]string{root}, name, 2), " "), root+"/", "")
		if got != want {
			t.Errorf("%s finds %q, want %q", name, got, want)
		}
	}
}
