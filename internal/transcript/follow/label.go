package follow

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"

	"github.com/botmux/botmux/internal/transcript"
)

// labelWindow is how many bytes at each end of a file are read for its label.
const labelWindow = 256 << 10

// Describe returns the title and the directory of a session. They are empty if they cannot be found.
func Describe(session File) (title, directory string) {
	file, err := os.Open(session.Path)
	if err != nil {
		return "", ""
	}
	defer file.Close()
	var label transcript.Label
	window := make([]byte, labelWindow)
	for _, offset := range []int64{0, max(session.Size-labelWindow, labelWindow)} {
		n, _ := file.ReadAt(window, offset) // a short read at the end of the file is expected
		for line := range bytes.Lines(window[:n]) {
			label.Note(line)
		}
	}
	return label.Title(), projectDirOf(session, label.Directories)
}

var notInProjectName = regexp.MustCompile(`[^A-Za-z0-9]`)

// projectDirOf picks the directory after which the file's folder is named.
// The others are where a shell went, or where Claude was before /cd.
func projectDirOf(session File, directories []string) string {
	for _, dir := range directories {
		if notInProjectName.ReplaceAllString(dir, "-") == filepath.Base(filepath.Dir(session.Path)) {
			return dir
		}
	}
	if len(directories) == 0 {
		return ""
	}
	return directories[0]
}
