package follow

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

// File is one session's transcript.
type File struct {
	Session  transcript.SessionID
	Path     string
	Size     int64
	Modified time.Time
}

// Stat describes the transcript at path, if there is one.
func Stat(path string) (File, bool) {
	info, err := os.Stat(path)
	name, isTranscript := strings.CutSuffix(filepath.Base(path), ".jsonl")
	if err != nil || !isTranscript || !info.Mode().IsRegular() {
		return File{}, false
	}
	return File{Session: transcript.SessionID(name), Path: path, Size: info.Size(), Modified: info.ModTime()}, true
}

// Find looks for a session in every project under Claude's config directory, and returns the newest match.
// The project cannot be derived from the working directory, because Claude moves the file on /cd.
func Find(configDir string, id transcript.SessionID) (newest File, found bool) {
	for _, project := range projectDirs(configDir) {
		file, exists := Stat(filepath.Join(project, string(id)+".jsonl"))
		if exists && file.Modified.After(newest.Modified) {
			newest = file
			found = true
		}
	}
	return newest, found
}

// fileClockSlack allows for file times, which come from a coarser clock than time.Now.
const fileClockSlack = time.Second

// Changed lists the transcripts of all projects that were written to at or after t.
func Changed(configDir string, t time.Time) []File {
	earliest := t.Add(-fileClockSlack)
	var files []File
	for _, project := range projectDirs(configDir) {
		entries, _ := os.ReadDir(project) // a directory that cannot be listed holds no session of ours
		for _, entry := range entries {
			file, ok := Stat(filepath.Join(project, entry.Name()))
			if ok && !file.Modified.Before(earliest) {
				files = append(files, file)
			}
		}
	}
	return files
}

// projectDirs lists the directories in which Claude keeps transcripts, one for each working directory.
func projectDirs(configDir string) []string {
	projects := filepath.Join(configDir, "projects")
	entries, _ := os.ReadDir(projects) // it does not exist until the first prompt
	dirs := make([]string, len(entries))
	for i, entry := range entries {
		dirs[i] = filepath.Join(projects, entry.Name())
	}
	return dirs
}
