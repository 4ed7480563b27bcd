package terminal

import (
	"slices"
	"strings"
)

// presentRow ends the list of messages of /rewind.
const presentRow = "(current)"

// IsRewind reports whether the panel is one of the two of /rewind.
func (p Panel) IsRewind() bool { return p.Heading() == "Rewind" }

// ListsMessages reports whether the dialog is the first of /rewind, with the present as its last option.
func (d Dialog) ListsMessages() bool {
	return len(d.Options) > 0 && d.Options[len(d.Options)-1] == presentRow
}

// AboveOptions is the dialog's text between its heading and its first option.
func (d Dialog) AboveOptions() string {
	lines := strings.Split(d.Text, "\n")
	end := max(slices.IndexFunc(lines, isOptionOne), 1)
	return compact(lines[1:end])
}

// parseMessageList reads the first dialog of /rewind. Each message has a paragraph, whose first row is its text.
// lines are those of the screen, with no cursor in the row that has it.
func parseMessageList(lines []string, cursor int) Dialog {
	var d Dialog
	top := lastIndex(lines[:cursor], isPanelTop)
	for i := top + 2; i < len(lines); i++ {
		label := strings.TrimSpace(lines[i])
		startsMessage := lines[i-1] == "" && label != "" && indentOf(lines[i]) == indentOf(lines[cursor])
		if i == cursor {
			d.Selected = len(d.Options)
			d.Focus = label
		}
		if startsMessage || i == cursor {
			d.Options = append(d.Options, label)
		}
	}
	d.Text = strings.Join(d.Options, "\n")
	return d
}
