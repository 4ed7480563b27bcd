package chat

// Screen is what an agent's terminal shows. It is zero if there is nothing that may be shown.
type Screen struct {
	Columns int            `json:"columns"`
	Rows    [][]StyledText `json:"rows"`
}

// StyledText is a run of text in one style.
type StyledText struct {
	Text string `json:"text"`
	Style
}

// Style is how a terminal draws text. A colour is "#rrggbb", or empty for the terminal's own.
type Style struct {
	Colour     string `json:"colour,omitempty"`
	Background string `json:"background,omitempty"`
	Bold       bool   `json:"bold,omitempty"`
	Dim        bool   `json:"dim,omitempty"`
	Inverse    bool   `json:"inverse,omitempty"`
}
