package claude

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

// This file has the tracker's search of other transcripts, for what should have been written to ours.

const (
	// A prompt that does not show in our file is searched for in others, at first soon and then ever less often.
	firstSearch        = 700 * time.Millisecond
	longestSearchPause = 10 * time.Second
)

// promptsToSearchFor returns the prompts that may have been submitted and do not show in our file, or none if it is
// too soon for a search. A paste that was never entered counts too once it has vanished from the box and was
// probed for: a person may have submitted it, and then it must not be typed again.
func (t *tracker) promptsToSearchFor(r *round) []turnqueue.Expected {
	missing := slices.DeleteFunc(t.reader.queue.Waiting(), func(prompt turnqueue.Expected) bool {
		input := t.reader.input(prompt.ID)
		if input == nil {
			return true
		}
		awaitsEnter := input.Progress == agent.Staged && !t.saved.Probed
		waitsBehindTurn := prompt.Accepted && t.reader.queue.Open() != nil
		hasNoTag := prompt.Tag == "" // it is a skill, and another Claude may have run the same one
		return awaitsEnter || waitsBehindTurn || hasNoTag
	})
	if len(missing) == 0 {
		return nil
	}
	due := t.nextSearch(missing, r.status)
	if !r.exited && r.now.Before(due) {
		r.wakeAt(due)
		return nil
	}
	t.lastSearch = r.now
	return missing
}

// nextSearch is when the missing prompts are next searched for. A change of Claude's status cuts a long pause short,
// since a prompt that has waited may be running now, and may soon ask for something.
func (t *tracker) nextSearch(missing []turnqueue.Expected, status terminal.Status) time.Time {
	afterTyping := missing[0].TypedAt.Add(firstSearch)
	if t.lastSearch.Before(afterTyping) {
		return afterTyping
	}
	waited := t.lastSearch.Sub(missing[len(missing)-1].TypedAt)
	afterPause := t.lastSearch.Add(min(max(waited, firstSearch), longestSearchPause))
	afterChange := status.Changed.Add(firstSearch)
	if t.lastSearch.Before(afterChange) && afterChange.Before(afterPause) {
		return afterChange
	}
	return afterPause
}

func (t *tracker) trustedFiles() []rotation.File {
	var files []rotation.File
	for _, session := range t.saved.Trust.Sessions {
		if file, found := follow.Find(t.saved.Terminal.ConfigDir, session); found {
			files = append(files, rotation.File{Session: session, Written: file.Modified})
		}
	}
	return files
}

// searchForPrompts looks for prompts in the other transcripts that were written to since they were typed.
// It returns the first prompt that shows in any, with those files. A later one may be in a later session.
func (t *tracker) searchForPrompts(prompts []turnqueue.Expected, claimed []transcript.SessionID) (found chat.InputKey, files []rotation.File) {
	if len(prompts) == 0 {
		return "", nil
	}
	candidates := t.readCandidates(earliestTyped(prompts, prompts[0].TypedAt), claimed)
	for _, prompt := range prompts {
		files = filesWith(prompt, candidates, t.saved.Trust)
		if len(files) > 0 {
			return prompt.ID, files
		}
	}
	return "", nil
}

// candidate is another transcript, with what has lately been submitted to it.
type candidate struct {
	file   follow.File
	inputs []transcript.Record
}

func (t *tracker) readCandidates(since time.Time, claimed []transcript.SessionID) []candidate {
	var candidates []candidate
	for _, changed := range follow.Changed(t.saved.Terminal.ConfigDir, since) {
		if changed.Session == t.saved.Cursor.Session || slices.Contains(claimed, changed.Session) {
			continue
		}
		inputs, _ := follow.Inputs(changed.Path, since) // a file that cannot be read is no evidence
		candidates = append(candidates, candidate{file: changed, inputs: inputs})
	}
	return candidates
}

// filesWith returns the candidates that are proven to have a prompt.
func filesWith(prompt turnqueue.Expected, candidates []candidate, trust rotation.Trust) []rotation.File {
	var files []rotation.File
	for _, c := range candidates {
		file := rotation.File{Session: c.file.Session, Written: c.file.Modified}
		for _, record := range c.inputs {
			// Where an accepted prompt was queued is known already, and need not be where it runs.
			isEvidence := record.IsPrompt() || !prompt.Accepted
			if isEvidence && prompt.Opens(record.Text) {
				file.Tagged = true
				file.Exact = file.Exact || prompt.Is(record.Text)
			}
		}
		if trust.SeesOurMessageIn(file) {
			files = append(files, file)
		}
	}
	return files
}

// earliestTyped is when the first of the prompts was typed, or latest if that is earlier.
func earliestTyped(prompts []turnqueue.Expected, latest time.Time) time.Time {
	for _, prompt := range prompts {
		if prompt.TypedAt.Before(latest) {
			latest = prompt.TypedAt
		}
	}
	return latest
}

// tasksToSearchFor returns the tasks whose end may be in a session that a stale pid file does not name.
func (t *tracker) tasksToSearchFor(r *round) []transcript.Task {
	if t.saved.Trust.PidFileFollows {
		return nil
	}
	return t.reader.vanishedTasks(r)
}

// searchForTasks looks for the end of tasks in the transcripts that were made since ours was last written to.
func (t *tracker) searchForTasks(tasks []transcript.Task) []rotation.File {
	if len(tasks) == 0 {
		return nil
	}
	lastWrite := later(t.reader.file.Modified, t.saved.Cursor.LastRead)
	var files []rotation.File
	for _, changed := range follow.Changed(t.saved.Terminal.ConfigDir, lastWrite) {
		born, _ := follow.FirstTime(changed.Path, 0) // if it cannot be read, it counts as old
		if rotation.WasMadeSince(born, lastWrite) && namesEndOfAny(changed.Path, tasks) {
			files = append(files, rotation.File{Session: changed.Session, Written: changed.Modified, EndsOurTask: true})
		}
	}
	return files
}

func namesEndOfAny(path string, tasks []transcript.Task) (found bool) {
	_, _ = follow.Read(path, 0, func(record transcript.Record) bool { // a file that cannot be read is no evidence
		found = slices.ContainsFunc(tasks, record.NamesEndOf)
		return !found
	})
	return found
}
