package claude

import (
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// scheduleFilter keeps the scheduled tasks of other sessions out of a conversation.
//
// Only the whole transcript can tell whose a task is. So the filter saves nothing, and
// reads the history when it first meets a record that may be of such a task.
type scheduleFilter struct {
	schedule transcript.Schedule
	// The schedule has seen the records of session up to the offset readTo. session is empty before that.
	session transcript.SessionID
	readTo  int64
}

// withoutForeignTasks returns the next record of the file at path, or an empty one if it is of another session's task.
func (rd *reader) withoutForeignTasks(path string, record transcript.Record) transcript.Record {
	f := &rd.scheduled
	isInStep := f.session == rd.saved.Cursor.Session && f.readTo <= record.Offset
	if !isInStep {
		if !mayBeOfScheduledTask(record, rd.queue.Open() != nil) {
			return record
		}
		*f = scheduleFilter{session: rd.saved.Cursor.Session}
		rd.readEarlierSchedules()
	}
	if f.readTo < record.Offset {
		rd.readSchedule(path, f.readTo, func(earlier transcript.Record) bool { return earlier.Offset < record.Offset })
	}
	f.readTo = record.End
	return f.schedule.Sift(record)
}

// isInForeignTask reports whether Claude is working on another session's task.
func (rd *reader) isInForeignTask() bool {
	return rd.scheduled.session == rd.saved.Cursor.Session && rd.scheduled.schedule.IsHidingTurn()
}

// mayBeOfScheduledTask reports whether a record may start a hidden turn, or belong to one that began before a restart.
func mayBeOfScheduledTask(record transcript.Record, turnIsOpen bool) bool {
	isNoPersonsPrompt := record.Kind == transcript.KindPrompt && record.Origin != transcript.OriginHuman
	isOfATurn := record.Kind == transcript.KindReply || record.Kind == transcript.KindError ||
		record.Kind == transcript.KindToolResult
	isOfUnknownTurn := isOfATurn && !turnIsOpen
	return isNoPersonsPrompt || record.MayBeScheduled() || isOfUnknownTurn
}

// readEarlierSchedules reads the process's other sessions, since its tasks outlive a /clear.
func (rd *reader) readEarlierSchedules() {
	for _, session := range rd.saved.Trust.Sessions {
		file, found := follow.Find(rd.saved.Terminal.ConfigDir, session)
		if found && session != rd.saved.Cursor.Session {
			rd.readSchedule(file.Path, 0, func(transcript.Record) bool { return true })
		}
	}
}

// readSchedule gives the schedule a file's records from an offset on, for as long as they are wanted.
func (rd *reader) readSchedule(path string, from int64, isWanted func(transcript.Record) bool) {
	_, err := follow.Skim(path, from, func(record transcript.Record) bool {
		if !isWanted(record) {
			return false
		}
		rd.scheduled.schedule.Sift(record)
		return true
	})
	if err != nil {
		rd.log.Warn("an earlier part of the transcript cannot be read, so tasks scheduled in it are not posted", zap.Error(err))
	}
}
