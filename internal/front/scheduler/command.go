package scheduler

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/front/schedule"
	"github.com/botmux/botmux/internal/store"
)

// maxSchedules is how many schedules one person can have, and also one chat.
const maxSchedules = 20

// Command is a /schedule.
type Command struct {
	Args    string
	Message chat.Message
	Role    chat.Role
	// Root is the first message of its thread, if that has an open conversation of its own.
	Root chat.MessageID
}

var (
	listWords   = []string{"", "list", "ls", "help", "列表", "查看", "帮助"}
	actionWords = map[string]Action{
		"pause": Pause, "stop": Pause, "暂停": Pause,
		"resume": Resume, "恢复": Resume,
		"run": RunNow, "执行": RunNow, "运行": RunNow,
		"delete": Delete, "remove": Delete, "cancel": Delete, "删除": Delete, "取消": Delete,
	}
)

// RunCommand carries a command out, and returns its outcome and reply.
func (s Scheduler) RunCommand(tx *store.FrontTx, c Command) (route.Verdict, error) {
	all, err := tx.Schedules().All()
	if err != nil {
		return route.Verdict{}, err
	}
	word, rest := cutWord(c.Args)
	visible := slices.DeleteFunc(slices.Clone(all), func(row store.Schedule) bool { return !c.mayShow(row) })
	action, isAction := actionWords[word]
	switch {
	case slices.Contains(listWords, word) && rest == "":
		return c.answer(listing(visible)), nil
	case !isAction:
		return s.add(tx, c, all)
	}
	i := slices.IndexFunc(visible, func(row store.Schedule) bool { return row.ID.String() == rest })
	if i < 0 {
		return route.Refusal(chat.SayNoSuchSchedule), nil
	}
	return s.act(tx, c, action, visible[i])
}

// cutWord splits "pause 3", "Pause #3." and "暂停３" alike into their letters and the rest.
func cutWord(args string) (word, rest string) {
	args = strings.ToLower(width.Fold.String(args))
	rest = strings.TrimLeftFunc(args, unicode.IsLetter)
	isFiller := func(r rune) bool { return chat.IsInvisible(r) || unicode.IsPunct(r) }
	return strings.TrimSuffix(args, rest), strings.TrimFunc(rest, isFiller)
}

// mayShow reports whether a schedule may be shown where the command was written: in its own chat, and to its maker in private.
func (c Command) mayShow(row store.Schedule) bool {
	isMakerInPrivate := c.Message.Direct && row.Maker == c.Message.Sender
	return row.Chat == c.Message.Chat || isMakerInPrivate
}

func (c Command) answer(menu menu) route.Verdict {
	return route.Verdict{Outcome: chat.Obeyed, Notice: menu.reply, Shortcuts: menu.shortcuts, ShortcutsFor: c.Message.Sender}
}

func (s Scheduler) act(tx *store.FrontTx, c Command, action Action, row store.Schedule) (route.Verdict, error) {
	if row.Maker != c.Message.Sender && c.Role != chat.RoleOwner {
		return route.Refusal(chat.SayNotYourSchedule, maker(row)), nil
	}
	changed, err := s.apply(tx, action, row)
	why, isPrevented := errors.AsType[obstacle](err)
	switch {
	case isPrevented:
		return why.refusal(row), nil
	case errors.Is(err, errBusy):
		return route.Refusal(chat.SayScheduleBusy, number(row)), nil
	}
	return c.answer(afterAction(action, changed)), err
}

func (s Scheduler) add(tx *store.FrontTx, c Command, all []store.Schedule) (route.Verdict, error) {
	now, m := s.now(), c.Message
	wanted, unreadable := schedule.Parse(c.Args, now)
	switch {
	case unreadable != nil:
		return route.Verdict{Outcome: chat.Refused, Notice: explain(unreadable, now)}, nil
	case len(m.Attachments) > 0:
		return route.Refusal(chat.SayScheduleOnlyText), nil
	case isFull(all, m):
		return route.Refusal(chat.SayTooManySchedules, chat.Number(maxSchedules)), nil
	}
	row := store.Schedule{
		Maker:  m.Sender,
		Chat:   m.Chat,
		Direct: m.Direct,
		Root:   c.Root,
		Rule:   wanted.Rule.String(),
		Words:  wanted.Words,
		Prompt: wanted.Prompt,
		State:  store.ScheduleActive,
		Due:    wanted.Rule.Next(now),
	}
	readiness, err := s.readinessOf(tx, row)
	if err != nil {
		return route.Verdict{}, err
	}
	if readiness.isPrevented() {
		return readiness.obstacle.refusal(row), nil
	}
	row.ID, err = tx.Schedules().Add(row)
	return c.answer(confirmation(row, wanted.Rule)), err
}

// isFull reports whether a message's sender or its chat has as many schedules as it may.
func isFull(all []store.Schedule, m chat.Message) bool {
	ofSender, ofChat := 0, 0
	for _, row := range all {
		if row.Maker == m.Sender {
			ofSender++
		}
		if row.Chat == m.Chat {
			ofChat++
		}
	}
	return max(ofSender, ofChat) >= maxSchedules
}
