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

// diffOptions keep git from running the programs that a repository names, and from showing more than the folder.
var diffOptions = []string{"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--relative", "--src-prefix=a/", "--dst-prefix=b/"}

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
	counts, err := git.Run(ctx, append(diffOptions, "--numstat", "-z", commit, "--", name)...)
	if err != nil {
		return chat.Changes{}, err
	}
	changes := chat.Changes{Files: f.parseCounts(counts)}
	changes.Patch, err = patchOf(ctx, git, commit, changes.Files)
	return changes, err
}

// gitWithNewFiles returns a git with a copy of the index, in which the untracked files count as added.
func (f Folder) gitWithNewFiles(ctx context.Context, indexCopy string) (Git, error) {
	git := Git{Dir: f.Dir, Timeout: changesTimeout}
	indexPath, err := git.Line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return git, err
	}
	if err := copyIndex(indexPath, indexCopy); err != nil && !errors.Is(err, fs.ErrNotExist) { // a new repository has none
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
func (f Folder) parseCounts(counts string) []chat.ChangedFile {
	var files []chat.ChangedFile
	dir := WithoutLinks(f.Dir)
	for entry := range strings.SplitSeq(counts, "\x00") {
		if fields := strings.SplitN(entry, "\t", 3); len(fields) == 3 {
			file := chat.ChangedFile{Path: fields[2], Private: f.isPrivate(filepath.Join(dir, fields[2]))}
			file.Added, _ = strconv.Atoi(fields[0])
			file.Removed, _ = strconv.Atoi(fields[1])
			files = append(files, file)
		}
	}
	return files
}

// patchOf is empty if the patch would be too large.
func patchOf(ctx context.Context, git Git, commit string, files []chat.ChangedFile) (string, error) {
	var paths []string
	for _, file := range files {
		if !file.Private {
			paths = append(paths, file.Path)
		}
	}
	if len(paths) == 0 || len(paths) > maxPatchFiles {
		return "", nil
	}
	git.MaxOutput = maxPatchSize
	patch, err := git.Run(ctx, slices.Concat(diffOptions, []string{commit, "--"}, paths)...)
	if errors.Is(err, ErrTooMuchOutput) {
		return "", nil
	}
	return patch, err
}
