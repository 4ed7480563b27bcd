package transcript

import "hash/maphash"

// repeatReach is how many records back a repeat is sure to be noticed. It bounds the memory of a Repeats.
const repeatReach = 4096

var repeatSeed = maphash.MakeSeed()

// Repeats notices what Claude Code writes to a file twice: a record, or a whole run of the history, under the
// same uuid, and the same part of a model's message under a new one. The zero value has seen nothing.
type Repeats struct {
	// recent and older hold hashes of what was seen. When recent is full, it becomes older.
	recent, older map[uint64]struct{}
	// inputs counts what the model was given. The same words after another input are another reply.
	inputs int
}

// replyPart identifies a reply, whatever its uuid.
type replyPart struct {
	inputs              int
	message, text, call string
}

// Sift takes the file's next record, and returns it unless it is a repeat. For a repeat it returns a record of KindOther.
func (s *Repeats) Sift(r Record) Record {
	if r.ID == "" {
		return r
	}
	isNewRecord := s.add(maphash.Comparable(repeatSeed, r.ID))
	if !isNewRecord {
		return Record{Offset: r.Offset, End: r.End}
	}
	if r.isInput() {
		s.inputs++
	}
	if r.Kind != KindReply || r.message == "" {
		return r
	}
	part := replyPart{inputs: s.inputs, message: r.message, text: r.Text}
	if len(r.Calls) > 0 {
		part.call = r.Calls[len(r.Calls)-1].ID
	}
	isNewPart := s.add(maphash.Comparable(repeatSeed, part))
	isBlank := part.text == "" && part.call == ""
	if isNewPart || isBlank {
		return r
	}
	return r.emptied() // later records may name it as their parent
}

// isInput reports whether the model is called again because of r.
func (r Record) isInput() bool {
	return r.IsPrompt() || r.Kind == KindToolResult || r.Kind == KindRejected || r.MayBeScheduled()
}

// add notes a hash, and reports whether it is new.
func (s *Repeats) add(hash uint64) bool {
	_, isRecent := s.recent[hash]
	_, isOlder := s.older[hash]
	if isRecent || isOlder {
		return false
	}
	const hashesOfARecord = 2
	if len(s.recent) >= hashesOfARecord*repeatReach {
		clear(s.older)
		s.recent, s.older = s.older, s.recent
	}
	if s.recent == nil {
		s.recent = map[uint64]struct{}{}
	}
	s.recent[hash] = struct{}{}
	return true
}
