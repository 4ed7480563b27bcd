// Package claude drives Claude Code as an agent. It types into a real,
// interactive Claude in tmux, reads the answers from Claude's transcript, and
// learns of Claude's questions from its hooks and from its screen.
//
// # The parts of a driver
//
// Each conversation has a driver, whose parts have one job each:
//
//   - The reader turns the transcript into events.
//   - The tracker finds out which session Claude writes to.
//   - The console reads the screen.
//   - The typist gets texts into the input box and submits them.
//   - The hookAsker keeps the open questions that hooks have brought.
//   - The dialogAsker keeps the open question that is on the screen.
//
// # Terms
//
//   - A round is one call of Observe.
//   - The status is what Claude says of itself in its pid file: its session, and whether it is idle, busy or waiting.
//   - The box is Claude's input box.
//   - A paste is folded if the box shows a placeholder such as "[Pasted text #1]" in its place.
//   - A draft is text that a person has typed into the box. Claude can stash one: put it away and bring it back later.
//   - A leftover is a text of ours that Claude has put back into the box, as it does after an early Esc.
//   - A probe is a rare character that we type after a paste or an Enter which does not show.
//     Once the probe shows, that paste or Enter is known to be lost, and not just late.
//   - A stall is a time in which Claude does not read its input or cannot be looked at.
//   - The desk is the terminal, as the place where a person types directly.
package claude
