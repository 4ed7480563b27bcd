package rollout

// Bounds supplies the starts and ends of turns in the rollout of a Codex that did not record those yet.
// It takes a file's records from the start. The zero value is ready for that.
type Bounds struct {
	// areRecorded says that the file has shown a start of its own.
	areRecorded bool
}

// Before returns the records that are missing in front of r. open is the turn that is open by then, or nil.
func (b *Bounds) Before(r Record, open *Turn) []Record {
	if b.areRecorded {
		return nil
	}
	b.areRecorded = r.Kind == KindTurnStart
	startsTurn := r.Kind == KindPrompt && (open == nil || open.Replied)

	var missing []Record
	if open != nil && (startsTurn || b.areRecorded) {
		missing = append(missing, Record{Kind: KindTurnEnd, Time: r.Time, Text: open.Text})
	}
	if startsTurn {
		missing = append(missing, Record{Kind: KindTurnStart, Time: r.Time, Turn: r.Turn})
	}
	return missing
}
