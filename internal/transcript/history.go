package transcript

import "errors"

// ErrRewritten means that no line starts at the offset any more: the file was cut or replaced.
var ErrRewritten = errors.New("the transcript was rewritten")

// Format reads the files in which one agent records its sessions.
// Its values can be compared with ==.
type Format interface {
	// Open returns the history that ends in a file. The error is fs.ErrNotExist if the agent has not begun that yet.
	Open(path string) (History, error)
	// Find returns the file of a session, or "". near is any other file of the same agent and user.
	Find(session SessionID, near string) string
}

// History is the records of one session, which may begin in other files than the one that it was opened with.
// Offsets count from the start of the first of those.
type History interface {
	// Size is where the history ends now. If upTo is above zero, the last file counts only up to that offset of its own.
	Size(upTo int64) (int64, error)
	// Skim visits the records from an offset on, while visit returns true. It returns the offset to go on from.
	// A record need hold no more than its Entry shows. Records of one line have the same Offset.
	Skim(from int64, visit func(Record) bool) (end int64, err error)
}
