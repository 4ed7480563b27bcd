package chat

// Say names a sentence; package render has it in English and in Chinese.
// The values are stored in the outbox, so they never change. Each say_ file has those of one subject.
type Say string

// SayVerbatim is its one argument.
const SayVerbatim Say = "verbatim"
