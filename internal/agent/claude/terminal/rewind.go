package terminal

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude/keymap"
)

// /rewind has two dialogs: a list of messages, and the choice of what to restore.
// What they show changes as the cursor moves, so their Text is only what stays the same.

var (
	// rowsOutOfSight stands above or below the part of the list that is shown. Only the count below is exact.
	rowsOutOfSight = regexp.MustCompile(`^[↑↓] (\d{1,5}) more`)
	// quotedRow is a row of the chosen message, and messageAge the one that follows those.
	quotedRow  = regexp.MustCompile(`^ *│ (.*)`)
	messageAge = regexp.MustCompile(`^\(.* ago\)$`)
)

// IsRewind reports whether the panel is one of the two of /rewind.
func (p Panel) IsRewind() bool { return p.Heading() == "Rewind" }

// parseMessageList reads the first dialog, from lines in which the cursor sign has been blanked. Each message has a
// paragraph, whose first row is its text. A message that is scrolled out of sight becomes an empty option.
// The last option is no message: it stands for the present state.
func parseMessageList(lines []string, cursor int) Dialog {
	d := Dialog{Text: "Rewind", ListsMessages: true}
	top := lastIndex(lines[:cursor], isPanelTop)
	heading := top + 1
	for i := heading + 1; i < len(lines); i++ {
		label := strings.TrimSpace(lines[i])
		startsMessage := lines[i-1] == "" && label != "" && indentOf(lines[i]) == indentOf(lines[cursor])
		if i == cursor {
			d.Selected = len(d.Options)
			d.Focus = label
		}
		if hidden := rowsOutOfSight.FindStringSubmatch(label); hidden != nil {
			count, _ := strconv.Atoi(hidden[1]) // it is a few digits
			d.Options = append(d.Options, make([]string, count)...)
		} else if startsMessage || i == cursor {
			d.Options = append(d.Options, label)
		}
	}

	return d
}

// ChooseMessage picks an option of the list as it was shown. It returns ErrChanged if another message is in that place.
func (c Chooser) ChooseMessage(ctx context.Context, shown Dialog, option int) error {
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	screen, err := c.moveCursor(ctx, func(s Screen) (int, error) {
		if !s.Dialog.ListsMessages {
			return 0, ErrChanged
		}
		return cmp.Compare(len(s.Dialog.Options)-s.Dialog.Selected, len(shown.Options)-option), nil
	})
	if err != nil || screen.Dialog.Focus != shown.Options[option] {
		return cmp.Or(err, ErrChanged)
	}
	return c.terminal.Perform(ctx, keymap.Accept)
}

// chosenMessage is the message that the second dialog quotes.
func chosenMessage(dialogText string) string {
	var rows []string
	for line := range strings.Lines(dialogText) {
		if quoted := quotedRow.FindStringSubmatch(line); quoted != nil && !messageAge.MatchString(quoted[1]) {
			rows = append(rows, quoted[1])
		}
	}
	return strings.Join(rows, "\n")
}

// LeaveRewind closes the second dialog, and then the list to which that leads back.
func (c Chooser) LeaveRewind(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	screen, err := c.terminal.Look(ctx)
	for err == nil && screen.Panel.IsRewind() {
		if err := c.terminal.Perform(ctx, keymap.Dismiss); err != nil {
			return err
		}
		screen, err = c.awaitChange(ctx, screen)
	}
	return err
}
