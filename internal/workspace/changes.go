package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

const (
	changesTimeout = 30 * time.Second
	// A patch is made of at most maxPatchFiles files, and has at most maxPatchSize bytes.
	maxPatchFiles = 1000
	maxPatchSize  = 4 << 20
)

// diffCommand overrides the settings that would have git run an external diff program, change the form of
// the patch, or show files that it was not asked for: those outside the folder, and those inside a submodule.
var diffCommand = []string{
	"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--src-prefix=a/", "--dst-prefix=b/",
	"--relative", "--submodule=short",
}

// Changes compares the files at or below a path with a commit, new files included. An empty commit means the last one.
// It leaves the repository's index alone.
func (f Folder) Changes(ctx context.Context, commit, path string) (chat.Changes, error) {
	name, err := f.locate(path)
	if err != nil {
		return chat.Changes{}, err
	}
	scratch, err := os.MkdirTemp("", "botmux-diff")
	if err != nil {
		return chat.Changes{}, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is in the temporary directory
	git, err := f.gitWithNewFiles(ctx, filepath.Join(scratch, "index"))
	if err != nil {
		return chat.Changes{}, err
	}
	commit = cmp.Or(commit, lastCommit(ctx, git))
	counts, err := git.Run(ctx, slices.Concat(diffCommand, []string{"--numstat", "-z", commit, "--", name})...)
	if err != nil {
		return chat.Changes{}, err
	}
	changes := chat.Changes{Files: parseCounts(counts)}
	dir := WithoutLinks(f.Dir)
	for i, file := range changes.Files {
		changes.Files[i].Private = f.isPrivate(filepath.Join(dir, file.Path))
	}
	changes.Patch, err = patchOf(ctx, git, commit, changes.Files)
	return changes, err
}

// gitWithNewFiles returns a git with a copy of the index, in which the untracked files count as added.
func (f Folder) gitWithNewFiles(ctx context.Context, indexCopy string) (Git, error) {
	git := Git{Dir: f.Dir, Timeout: changesTimeout}
	indexPath, err := git.indexPath(ctx)
	if err != nil {
		return git, err
	}
	err = copyIndex(indexPath, indexCopy)
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // a new repository has none
		return git, err
	}
	git.Env = []string{"GIT_INDEX_FILE=" + indexCopy}
	_, err = git.Run(ctx, "add", "--intent-to-add", "--ignore-errors", "--", ".")
	const leftSomeOut = 1 // such as a nested repository that has no commit
	if failure, isFromGit := errors.AsType[*GitError](err); isFromGit && failure.Status == leftSomeOut {
		return git, nil
	}
	return git, err
}

// copyIndex keeps the file's time, by which git knows which files it has to read again.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	index, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, index, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// lastCommit is HEAD, or the empty tree in a repository that has no commit yet.
func lastCommit(ctx context.Context, git Git) string {
	head, _ := git.Line(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if head != "" {
		return head
	}
	emptyTree, _ := git.Line(ctx, "hash-object", "-t", "tree", os.DevNull) // the diff reports what is wrong
	return emptyTree
}

// parseCounts reads the output of --numstat -z. A binary file has dashes for its counts.
func parseCounts(counts string) []chat.ChangedFile {
	var files []chat.ChangedFile
	for entry := range strings.SplitSeq(counts, "\x00") {
		added, rest, _ := strings.Cut(entry, "\t")
		removed, path, isWhole := strings.Cut(rest, "\t")
		if !isWhole {
			continue
		}
		file := chat.ChangedFile{Path: path}
		file.Added, _ = strconv.Atoi(added)
		file.Removed, _ = strconv.Atoi(removed)
		files = append(files, file)
	}
	return files
}

// patchOf returns the patch of the files that may be shown. It is empty if it would be too large.
func patchOf(ctx context.Context, git Git, commit string, files []chat.ChangedFile) (string, error) {
	shown := pathsToShow(files)
	if len(shown) == 0 || len(shown) > maxPatchFiles {
		return "", nil
	}
	git.MaxOutput = maxPatchSize
	patch, err := git.Run(ctx, slices.Concat(diffCommand, []string{commit, "--"}, shown)...)
	if errors.Is(err, ErrTooMuchOutput) {
		return "", nil
	}
	return patch, err
}

// pathsToShow leaves out the private files. It also leaves out a deleted file whose name is now
// that of a directory with a private file, since git would take that name to mean all that is in there.
func pathsToShow(files []chat.ChangedFile) []string {
	hidden := map[string]bool{}
	for _, file := range files {
		if !file.Private {
			continue
		}
		for path := file.Path; !hidden[path]; path = filepath.Dir(path) {
			hidden[path] = true
		}
	}
	var shown []string
	for _, file := range files {
		if !hidden[file.Path] {
			shown = append(shown, file.Path)
		}
	}
	return shown
}
