package terminal

import "strings"

// ShowsCropped reports whether the box shows this text, less what lay beyond the right edge. That is what
// tmux leaves of it when a pane gets narrower, until Claude has drawn itself anew.
func (s Screen) ShowsCropped(text string) bool {
	shown := letters(s.Box)
	if shown == "" || shown == letters(text) {
		return false
	}
	isPartOfPlaceholder := strings.HasPrefix(s.Box, "[Pasted text") && !strings.Contains(s.Box, "]")
	if isPartOfPlaceholder {
		return len(s.boxRows) == 1 && s.reachesEdge(s.boxRows[0])
	}
	rest := letters(text)
	mayBeCropped := s.Scrolled
	for _, row := range s.boxRows {
		missing, after, found := strings.Cut(rest, letters(row))
		if !found || missing != "" && !mayBeCropped {
			return false
		}
		rest = after
		mayBeCropped = s.reachesEdge(row)
	}
	return rest == "" || mayBeCropped || s.cutOff
}

// reachesEdge measures a row against the box's rule, since the pane may have grown again.
// A row that was cropped at a space, or within a wide character, is one cell shorter.
func (s Screen) reachesEdge(row string) bool {
	rule := lastIndex(s.Lines, isTopRule)
	return rule >= 0 && cellsOf(row) >= cellsOf(s.Lines[rule])-1
}
