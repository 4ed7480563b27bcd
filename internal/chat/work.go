package chat

// Changes are what has been changed in a conversation's directory, as git sees it.
type Changes struct {
	Files []ChangedFile
	// Patch is empty if it would be too large. It leaves out the files that are Private.
	Patch string
}

// ChangedFile is one of them.
type ChangedFile struct {
	Path           string
	Added, Removed int
	// Private says that its name is that of a file with keys or passwords.
	Private bool
}

// Trouble is why something could not be done in a conversation's directory. It is empty if nothing went wrong.
type Trouble string

// The troubles.
const (
	TroubleMissing      Trouble = "missing"
	TroubleOutside      Trouble = "outside"
	TroublePrivate      Trouble = "private"
	TroubleNotSendable  Trouble = "not_sendable" // it is no file, or an empty one, or too large a one
	TroubleNoRepository Trouble = "no_repository"
	TroubleTooLarge     Trouble = "too_large"
	TroubleUnsavedWork  Trouble = "unsaved_work"  // a worktree has files that are in no commit
	TroubleUnmergedWork Trouble = "unmerged_work" // or commits that are on no other branch
	TroubleOther        Trouble = "other"
)
