package chat

// Say names a sentence; package render has it in English and in Chinese.
// The values are stored in the outbox, so they never change. Each say_ file has those of one subject.
type Say string

// The sentences that have no words of their own.
const (
	SayVerbatim Say = "verbatim" // its one argument
	SaySeries   Say = "series"   // its two, with a comma between them
	SayLines    Say = "lines"    // its two, on a line each
)
