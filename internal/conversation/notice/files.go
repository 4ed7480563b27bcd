package notice

import (
	"regexp"

	"github.com/botmux/botmux/internal/chat"
)

const (
	// maxChangedFiles is how many files a summary names.
	maxChangedFiles = 20
	// MaxPatchShown is how many bytes a patch may have to stand on the card. A longer one comes as a file.
	MaxPatchShown = 6000
	maxPath       = 200
)

// linesForGit matches those lines of a patch that tell a reader nothing.
var linesForGit = regexp.MustCompile(`(?m)^(diff --git|index|new file mode|deleted file mode) .*\n`)

// Changes sums up what has changed in a directory. file has the patch if that is too long for the card.
func Changes(directory string, changes chat.Changes, file chat.File) chat.Reply {
	if len(changes.Files) == 0 {
		return chat.Notice(chat.SayNoChanges, chat.Text(directory))
	}
	var added, removed, public int
	var rows []chat.Phrase
	for i, changed := range changes.Files {
		added += changed.Added
		removed += changed.Removed
		if !changed.Private {
			public++
		}
		if i < maxChangedFiles {
			rows = append(rows, changedFileRow(changed))
		}
	}
	if more := len(changes.Files) - maxChangedFiles; more > 0 {
		rows = append(rows, chat.SayMoreTasks.With(chat.Number(more)))
	}
	reply := chat.Reply{Title: chat.SayChangesTitle.With(chat.Number(len(changes.Files)), chat.Number(added), chat.Number(removed)), File: file}
	reply = reply.AddPhrase(chat.Lines(rows...))
	switch {
	case file.Path != "":
		reply = reply.Add(chat.SayPatchAsFile)
	case changes.Patch != "":
		reply.Blocks = append(reply.Blocks, chat.Block{Code: linesForGit.ReplaceAllString(changes.Patch, ""), Language: "diff"})
	case public > 0:
		reply = reply.Add(chat.SayPatchTooLarge)
	}
	return reply
}

func changedFileRow(file chat.ChangedFile) chat.Phrase {
	path := chat.Text(chat.OneLine(file.Path, maxPath))
	if file.Private {
		return chat.SayChangedPrivate.With(path)
	}
	return chat.SayChangedFile.With(path, chat.Number(file.Added), chat.Number(file.Removed))
}

// Trouble says why a path below a directory could not be read.
func Trouble(trouble chat.Trouble, cause, path, directory string) chat.Reply {
	shown := chat.Text(chat.OneLine(path, maxPath))
	switch trouble {
	case chat.TroubleMissing:
		return chat.Notice(chat.SayNoSuchFile, shown, chat.Text(directory))
	case chat.TroubleOutside:
		return chat.Notice(chat.SayFileOutside, shown, chat.Text(directory))
	case chat.TroublePrivate:
		return chat.Notice(chat.SayFilePrivate, shown)
	case chat.TroubleNotSendable:
		return chat.Notice(chat.SayFileNotSendable, shown)
	case chat.TroubleNoRepository:
		return chat.Notice(chat.SayNoRepository, chat.Text(directory))
	case chat.TroubleTooLarge:
		return chat.Notice(chat.SayChangesTooLarge)
	default:
		return chat.Notice(chat.SayCouldNotRead, shown, chat.Text(chat.Clip(cause, maxError)))
	}
}
