package conversation

// Standstill is why a conversation's messages do not move. It is zero if they do.
type Standstill struct {
	Reason HoldReason
	// NeedsSomeone says that it has lasted long enough to be told, and will hardly pass by itself.
	NeedsSomeone bool
}

// Standstill is that of the oldest message which does not move.
func (s State) Standstill() Standstill {
	for _, w := range s.waits {
		if w.reason == HoldMoving {
			continue
		}
		wasTold := w.untoldSince.IsZero()
		takesPerson := explanations[w.reason].isFault || w.reason == HoldDraft || w.reason == HoldClash
		return Standstill{Reason: w.reason, NeedsSomeone: wasTold && takesPerson}
	}
	return Standstill{}
}
