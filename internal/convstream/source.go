package convstream

import "github.com/botmux/botmux/internal/transcript"

// Source is where a conversation's transcript is now.
type Source struct {
	// Format reads the agent's files.
	Format  transcript.Format
	Session transcript.SessionID
	// Path need not exist yet.
	Path string
	// Branch tells a session's histories apart, if the agent starts another on a rewind.
	// While it stays the same, another Path is the same file in a new place.
	Branch string
	// Reason says why the session changed. If empty, it is worked out from the file.
	Reason Reason
	// Foreign is set while another process writes to the file too.
	// Only the prompts of chat messages are followed then.
	Foreign bool
	// ForeignUntil is the offset up to which another process has done so. The same holds for that part of the file.
	ForeignUntil int64
	// End is where the conversation's part of the file ends, if it has no process. Zero means at the file's end.
	End int64

	// mayBeLost has the projection find out whether the stream is missing, and rebuild it if so.
	mayBeLost bool
}

// continues reports whether two sources are the same history, read at different times.
func (s Source) continues(earlier Source) bool {
	return s.Session == earlier.Session && s.Branch == earlier.Branch
}
