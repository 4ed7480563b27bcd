package claude

import (
	"errors"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

// reader turns the records of the present session's transcript into events.
type reader struct {
	claude *Agent
	id     chat.ConversationID
	saved  *checkpoint
	log    *zap.Logger

	// given are the inputs of the last query, with their progress as the records since have shown it.
	given  []agent.Input
	queue  turnqueue.Queue
	events []agent.Event // not yet reported

	offset int64       // how far the file has been read; the cursor stays behind while a turn is open
	file   follow.File // as it was at the last read
	grewAt time.Time   // when it was last seen to have changed
	// shared says that another process has the same session.
	shared bool
	// failing says that the last read failed.
	failing bool
	// lostWork says that the process has ended in the midst of a turn or a task.
	lostWork bool

	scheduled scheduleFilter
	tasks     transcript.Tasks
	timers    transcript.Timers

	streamed    convstream.Source
	streamIsDue bool
}

func newReader(a *Agent, id chat.ConversationID, saved *checkpoint, log *zap.Logger) *reader {
	r := &reader{claude: a, id: id, saved: saved, log: log, grewAt: time.Now()}
	r.tasks.Running = saved.Tasks
	r.setTimers(saved.Timers)
	r.moveTo(saved.Cursor)
	return r
}

// moveTo goes on from another place. The open turn must have been ended.
func (rd *reader) moveTo(c cursor) {
	if c.Session != rd.saved.Cursor.Session {
		rd.shared = false
	}
	rd.saved.Cursor = c
	rd.offset = c.Offset
	rd.file = follow.File{}
	rd.queue.MoveTo(c.Offset, c.History)
}

// startWithoutHistory goes on in an empty session, because the conversation's own cannot be resumed.
func (rd *reader) startWithoutHistory(session transcript.SessionID) {
	rd.log.Warn("the session's transcript is gone or empty, so Claude starts without it")
	rd.emit(agent.Event{Kind: agent.HistoryGone})
	rd.moveTo(cursor{Session: session})
}

// committableOffset never lies beyond the start of the open turn.
func (rd *reader) committableOffset() int64 { return rd.queue.Cursor() }

func (rd *reader) emit(event agent.Event) { rd.events = append(rd.events, event) }

func (rd *reader) hasEvent(kind agent.EventKind) bool {
	return slices.ContainsFunc(rd.events, func(event agent.Event) bool { return event.Kind == kind })
}

func (rd *reader) takeEvents() []agent.Event {
	events := rd.events
	rd.events = nil
	return events
}

func (rd *reader) openTurn() *agent.Turn {
	if turn := rd.queue.Open(); turn != nil {
		return describeTurn(turn)
	}
	return nil
}

// input returns the given input that has a key, or nil.
func (rd *reader) input(key chat.InputKey) *agent.Input {
	if i := slices.IndexFunc(rd.given, func(input agent.Input) bool { return input.Key == key }); i >= 0 {
		return &rd.given[i]
	}
	return nil
}

// expect takes the inputs that have been given to Claude, and has the queue look out for their prompts.
func (rd *reader) expect(given []agent.Input) {
	for _, input := range given {
		known := rd.input(input.Key)
		isNew := known == nil || !known.GivenAt.Equal(input.GivenAt)
		wasJustGivenUp := known != nil && known.Progress != agent.GivenUp && input.Progress == agent.GivenUp
		if !input.IsCommand() && (isNew || wasJustGivenUp) {
			rd.queue.Expect(turnqueue.Expected{
				ID:       input.Key,
				Tag:      tagOf(input),
				Text:     input.Wording,
				TypedAt:  input.GivenAt,
				Accepted: input.Progress == agent.Queued,
				GivenUp:  input.Progress == agent.GivenUp,
			})
		}
	}
	for _, known := range rd.given {
		isForgotten := !slices.ContainsFunc(given, func(input agent.Input) bool { return input.Key == known.Key })
		if isForgotten {
			rd.queue.Forget(known.Key)
		}
	}
	rd.given = slices.Clone(given)
}

// findFile looks for the session's file where it was, and else by its id: Claude makes it late, and moves it.
func (rd *reader) findFile() (follow.File, bool) {
	file, found := follow.Stat(rd.saved.Cursor.Path)
	if !found {
		configDir := rd.saved.Terminal.ConfigDir
		if !rd.saved.hasProcess() {
			configDir = terminal.ConfigDir(rd.claude.options.Launcher.Env)
		}
		file, found = follow.Find(configDir, rd.saved.Cursor.Session)
	}
	if found {
		rd.saved.Cursor.Path = file.Path
	}
	return file, found
}

// skipToEnd moves past all that the session's file holds, so that none of it is reported. It reports whether the file exists.
func (rd *reader) skipToEnd() bool {
	file, found := rd.findFile()
	if !found {
		return false
	}
	c := rd.saved.Cursor
	progress, err := follow.Skim(file.Path, rd.offset, func(transcript.Record) bool { return true })
	if err != nil { // the end is not known, so the records' time stamps have to tell old from new
		c.History = time.Now()
		c.LastRead = c.History
	}
	c.Offset = progress.End
	rd.moveTo(c)
	return true
}

// read takes in what was added to the file. lastTypedAt is when something was last typed.
func (rd *reader) read(r *round, lastTypedAt time.Time) {
	file, found := rd.findFile()
	if !found {
		if r.status.State == terminal.Busy || len(rd.queue.Waiting()) > 0 {
			r.poll(later(lastTypedAt, r.status.Changed)) // there is no file to watch yet
		}
		return
	}
	if file == rd.file {
		return
	}
	progress, err := rd.readRecords(file.Path)
	if errors.Is(err, transcript.ErrRewritten) {
		rd.log.Warn("the transcript was rewritten, and is read again")
		rd.endTurn()
		c := rd.saved.Cursor
		c.Offset, c.Shared = 0, 0
		c.History = c.LastRead
		rd.moveTo(c)
		progress, err = rd.readRecords(file.Path)
	}
	if err != nil && !rd.failing {
		rd.log.Error("the transcript cannot be read, so answers wait", zap.Error(err))
		rd.emit(agent.Event{Kind: agent.AnswersUnreadable, Text: err.Error()})
	}
	if progress.Unreadable > 0 {
		rd.claude.unreadableLines.Add(int64(progress.Unreadable))
		rd.log.Warn("skipped unreadable transcript lines", zap.Int("lines", progress.Unreadable))
	}

	rd.failing = err != nil
	rd.offset = progress.End
	rd.file = file
	if rd.failing {
		rd.file = follow.File{} // so that it is tried again
	}
	rd.grewAt = time.Now()
	rd.streamIsDue = true
}

func (rd *reader) readRecords(path string) (follow.Progress, error) {
	c := &rd.saved.Cursor
	checkedForOthers := false
	return follow.Read(path, rd.offset, func(record transcript.Record) bool {
		record = rd.withoutForeignTasks(path, record)
		if rd.isInForeignTask() {
			rd.queue.DropUnprompted() // its first replies may have been written ahead of its prompt
		}
		if rd.queue.MayBeForeign(record) {
			if !checkedForOthers {
				checkedForOthers = true
				rd.shared = slices.Contains(rd.saved.Terminal.OtherSessions(), c.Session)
			}
			if rd.shared {
				c.Shared = max(c.Shared, record.End)
			}
			if c.othersMayHaveWritten(record) {
				record = transcript.Record{End: record.End} // the queue moves past it, and learns nothing of it
			}
		}
		c.LastRead = later(c.LastRead, record.Time)
		events := rd.queue.Step(record)
		rd.noteDeskInput(record, events)
		rd.translate(events)
		rd.tasks = rd.tasks.After(record)
		rd.timers = rd.timers.After(record)
		rd.noteOutsideTurn(record)
		return true
	})
}

// noteDeskInput notes a record of something that a person has submitted, and that holds no message of ours.
// A queued prompt counts when it joins the queue, and not again when it runs.
func (rd *reader) noteDeskInput(record transcript.Record, events []turnqueue.Event) {
	isDirectPrompt := record.IsPrompt() && record.Origin == transcript.OriginHuman && !record.WasQueued
	isClaudesOwnNote := strings.HasPrefix(record.Text, "<") // such as <task-notification>
	isQueuedText := record.Kind == transcript.KindEnqueued && !isClaudesOwnNote
	isOurs := slices.ContainsFunc(events, func(event turnqueue.Event) bool { return event.Message != "" })
	if (isDirectPrompt || isQueuedText) && !isOurs {
		rd.saved.DeskInput = later(rd.saved.DeskInput, record.Time)
	}
}

// noteLeftBox notes that Claude has taken an input out of the box.
func (rd *reader) noteLeftBox(input *agent.Input) {
	if input != nil && input.Wording == rd.saved.Pasted {
		rd.saved.Pasted = ""
	}
}

// noteOutsideTurn takes the records that are no part of a turn.
func (rd *reader) noteOutsideTurn(record transcript.Record) {
	switch record.Kind {
	case transcript.KindResumeArmed:
		rd.emit(agent.Event{Kind: agent.WillResume})
	case transcript.KindPrinted:
		for _, input := range slices.Clone(rd.given) {
			isFailedSkill := input.Skill != "" && record.Text != "" && rd.queue.Open() == nil
			wasSubmittedBefore := input.Progress == agent.Submitted && record.Time.After(input.GivenAt)
			if wasSubmittedBefore && (endsByPrinting(input) || isFailedSkill) {
				rd.finishCommand(input.Key, record.Text)
			}
		}
	default:
	}
}

func (rd *reader) finishCommand(key chat.InputKey, printed string) {
	command := rd.input(key)
	rd.noteLeftBox(command)
	rd.emit(describeOutcome(*command, printed))
	rd.queue.Forget(key)
	rd.given = slices.DeleteFunc(rd.given, func(input agent.Input) bool { return input.Key == key })
}

// translate turns the queue's events into the agent's.
func (rd *reader) translate(events []turnqueue.Event) {
	for _, event := range events {
		if event.Kind == turnqueue.Ended {
			rd.finishTurn(event.Turn)
			continue
		}
		input := rd.input(event.Message)
		if input == nil {
			continue // it was given up so long ago that the conversation has forgotten it
		}
		rd.noteLeftBox(input)
		translated := agent.Event{Input: input.Key}
		switch event.Kind {
		case turnqueue.Accepted:
			translated.Kind = agent.InputQueued
			input.Progress = agent.Queued
		case turnqueue.Running:
			translated.Kind = agent.InputInTurn
			input.Progress = agent.InTurn
		case turnqueue.Withdrawn:
			translated.Kind = agent.InputWithdrawn
			input.Progress = agent.GivenUp
		default:
			translated.Kind = agent.InputBlocked
			translated.Text = event.Reason
			input.Progress = agent.GivenUp
			rd.saved.noteLeftover(input.Wording)
		}
		rd.emit(translated)
	}
}
