package workspace

import (
	"errors"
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

func FuzzPictures(f *testing.F) {
	top := f.TempDir()
	for _, name := range []string{"outside.gif", "app/a.gif", "app/.env"} {
		putFile(f, top, name, gif)
	}
	folder := Folder{Dir: filepath.Join(top, "app")}
	f.Add(`![Sales](a.gif "title") ![](<../outside.gif>) ![](file://%2Eenv)`)
	f.Add("`![x](a.gif)` ![](b/../a.gif)")
	f.Fuzz(func(t *testing.T, markdown string) {
		captioned, paths := folder.Pictures(markdown, nil)
		if len(paths) == 0 && captioned != markdown {
			t.Errorf("with no picture, the text became %q", captioned)
		}
		if len(paths) > maxPictures {
			t.Errorf("%d pictures", len(paths))
		}
		for _, path := range paths {
			if filepath.Base(filepath.Clean(path)) != "a.gif" {
				t.Errorf("%q would be sent", path)
			}
		}
	})
}
