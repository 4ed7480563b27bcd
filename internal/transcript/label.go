package transcript

import (
	"cmp"
	"slices"

	fastjson "github.com/goccy/go-json"
)

// Label is what a list of sessions shows of one. It is gathered from some of the session's lines.
type Label struct {
	// Directories are those where Claude has worked, oldest first.
	Directories []string

	chosenTitle, madeTitle, firstPrompt string
}

// Title is the name that a person gave the session, or else Claude's, or else its first prompt.
func (l Label) Title() string { return cmp.Or(l.chosenTitle, l.madeTitle, l.firstPrompt) }

// Note takes in the next line. One that cannot be read, as at the edge of a piece of the file, adds nothing.
func (l *Label) Note(data []byte) {
	var fields struct {
		Dir    string `json:"cwd"`
		Chosen string `json:"customTitle"`
		Made   string `json:"aiTitle"`
	}
	if err := fastjson.Unmarshal(data, &fields); err != nil {
		return
	}
	l.chosenTitle = cmp.Or(fields.Chosen, l.chosenTitle)
	l.madeTitle = cmp.Or(fields.Made, l.madeTitle)
	if fields.Dir != "" && !slices.Contains(l.Directories, fields.Dir) {
		l.Directories = append(l.Directories, fields.Dir)
	}
	if l.firstPrompt != "" {
		return
	}
	record, _ := Decode(data) // one that cannot be read is of KindOther
	if record.Kind == KindPrompt && record.Origin == OriginHuman {
		l.firstPrompt = record.Text
	}
}
