package rollout

// Turns makes turns of a rollout's records. The zero value starts between two turns.
type Turns struct {
	open *Turn
	// openedAt is the offset of the open turn's first record.
	openedAt int64
	model    string
}

// Step takes the next record, and returns the turn that it ends, or nil.
func (t *Turns) Step(r Record) (ended *Turn) {
	switch {
	case r.Kind == KindSettings:
		t.noteModel(r.Model)
	case r.Kind == KindTurnStart:
		return t.start(r)
	case !t.IsOfOpenTurn(r):
	case r.Kind == KindTurnEnd:
		t.open.complete(r)
		return t.Drop()
	case r.Kind == KindInterrupt:
		t.open.interrupt(r.Time)
		return t.Drop()
	default:
		t.open.add(r)
	}
	return nil
}

func (t *Turns) noteModel(model string) {
	t.model = model
	if t.open != nil {
		t.open.Usage.Model = model
	}
}

// start opens a turn. One that is still open was cut off by the end of its process, which leaves no record.
func (t *Turns) start(r Record) (cutOff *Turn) {
	cutOff = t.Drop()
	if cutOff != nil {
		cutOff.interrupt(r.Time)
	}
	t.open = &Turn{ID: r.Turn, Started: r.Time, Trigger: r.Trigger}
	t.open.Usage.Model = t.model
	t.openedAt = r.Offset
	return cutOff
}

// IsOfOpenTurn reports whether a record belongs to the open turn, and not to one that has ended.
func (t *Turns) IsOfOpenTurn(r Record) bool {
	return t.open != nil && (r.Turn == "" || r.Turn == t.open.ID)
}

// Open returns the open turn, or nil.
func (t *Turns) Open() *Turn { return t.open }

// Drop forgets the open turn, and returns it.
func (t *Turns) Drop() *Turn {
	dropped := t.open
	t.open = nil
	return dropped
}

// Cursor is the offset from which a new Turns finds all that has not ended, given how far this one has read.
func (t *Turns) Cursor(readTo int64) int64 {
	if t.open != nil {
		return t.openedAt
	}
	return readTo
}
