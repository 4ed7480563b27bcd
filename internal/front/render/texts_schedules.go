package render

import "github.com/botmux/botmux/internal/chat"

var scheduleTexts = sentences{
	chat.SayScheduleMade:     {"Schedule {1} is set: {2}", "已设置定时任务 {1}：{2}"},
	chat.SayScheduleNextRuns: {"Its next runs:\n{1}", "接下来的执行时间：\n{1}"},
	chat.SayScheduleOnlyRun:  {"It runs once: {1}", "只执行一次：{1}"},
	chat.SayRunsInNewThread:  {"Each run gets a new thread in this group.", "每次执行都会在本群新开一个话题。"},
	chat.SayRunsHere:         {"It runs in the conversation here.", "它会在这里的对话中执行。"},
	chat.SayScheduleList:     {"Schedules", "定时任务"},
	chat.SayScheduleEntry:    {"Schedule {1} · {2} · {3}\n❯ {4}\n{5}", "定时任务 {1} · {2} · {3}\n❯ {4}\n{5}"},
	chat.SayScheduleIsDue:    {"Next run: {1}", "下次执行：{1}"},
	chat.SayScheduleIsPaused: {"Paused", "已暂停"},
	chat.SayNoSchedules:      {"There are no schedules here.", "这里还没有定时任务。"},
	chat.SaySchedulePaused:   {"Schedule {1} is paused", "定时任务 {1} 已暂停"},
	chat.SayScheduleResumed:  {"Schedule {1} is on again", "定时任务 {1} 已恢复"},
	chat.SayScheduleStarted:  {"Schedule {1} runs now", "定时任务 {1} 已开始执行"},
	chat.SayScheduleDeleted:  {"Schedule {1} is deleted. It was:", "定时任务 {1} 已删除。原内容是："},
	chat.SayRunNow:           {"Run now", "立即执行"},
	chat.SayPauseSchedule:    {"Pause", "暂停"},
	chat.SayResumeSchedule:   {"Resume", "恢复"},
	chat.SayDeleteSchedule:   {"Delete", "删除"},
	chat.SayScheduleExamples: {
		`Say when, and then what:
/schedule weekdays 9:00 summarise yesterday's commits
/schedule tomorrow 15:00 check that the release is out
/schedule 0 9 * * 1 list the stale branches`,
		`先写时间，再写要做的事：
/schedule 每天 9:00 总结昨天的提交
/schedule 明天 15:00 检查版本是否已发布
/schedule 0 9 * * 1 列出长期未更新的分支`,
	},

	chat.SayScheduleUnreadable: {
		"Nothing was set, since the time could not be read. A colon after it shows where it ends.",
		"没能看懂时间，未设置定时任务。可以在时间后面加一个冒号，与要做的事分开。",
	},
	chat.SayScheduleNoPrompt: {"Nothing was set, since there is a time but nothing to do.", "只有时间，没有要做的事，未设置定时任务。"},
	chat.SaySchedulePast:     {"Nothing was set, since that time has passed. It is now {1}.", "这个时间已经过去，未设置定时任务。现在是 {1}。"},
	chat.SayScheduleNever:    {"Nothing was set, since that day never comes.", "这个日期不存在，未设置定时任务。"},
	chat.SayScheduleTooFrequent: {
		"Nothing was set, since runs must be at least {1} apart.",
		"两次执行至少要间隔 {1}，未设置定时任务。",
	},
	chat.SayScheduleOnlyText: {
		"Nothing was set, since a schedule holds only text. Send it again without the file or picture.",
		"定时任务只能包含文字，未设置。请去掉文件或图片后重发。",
	},
	chat.SayTooManySchedules: {
		"Nothing was set, since each person and each chat can have {1} schedules. /schedule lists them, with a button to delete one.",
		"每个人、每个聊天最多有 {1} 个定时任务，未设置。发送 /schedule 可查看并删除。",
	},
	chat.SayNoSuchSchedule: {
		"There is no such schedule here. /schedule lists them with their numbers, as in /schedule pause 1.",
		"这里没有这个定时任务。发送 /schedule 查看编号，然后发送如 /schedule 暂停 1。",
	},
	chat.SayNotYourSchedule: {"Only {1}, who made this schedule, or an administrator can do that.", "只有创建者 {1} 或管理员可以操作这个定时任务。"},
	chat.SayScheduleBusy: {
		"The last run of schedule {1} has not ended. Wait for it, or send /stop where it runs.",
		"定时任务 {1} 的上一次执行还没结束。请等它结束，或在它所在的对话里发送 /stop。",
	},
	chat.SayMakerNotLetIn: {
		"A schedule runs in its maker's name, and {1} is not let in here, by the bot or by this conversation's machine.",
		"定时任务以创建者的名义执行，而机器人或本对话所在的机器没有向 {1} 开放。",
	},
	chat.SayItsThreadIsClosed: {
		"The conversation in which this schedule runs is closed. Send /reopen in its thread, or set the schedule anew elsewhere.",
		"这个定时任务所在的对话已关闭。请在它的话题里发送 /reopen，或在别处重新设置。",
	},
	chat.SayItsThreadIsAdopted: {
		"A schedule cannot type into a person's own terminal. Set it outside that thread.",
		"定时任务不能向个人终端发送消息。请在该话题之外设置。",
	},

	chat.SayScheduleRun: {"Schedule {1}", "定时任务 {1}"},
	chat.SayRunIsFor:    {"Set by {1}, for {2}", "由 {1} 设置，本次对应 {2}"},
	chat.SayRunOnDemand: {"Set by {1}, and run now on request", "由 {1} 设置，本次为手动执行"},
	chat.SayRunIsLate: {
		"This run is {1} late, since the bot was down or the schedule was paused.",
		"由于机器人停机或任务被暂停，本次执行晚了 {1}。",
	},
	chat.SayRunsMissed: {"Earlier runs that were missed, and are not made up for: {1}.", "此前错过的 {1} 次不再补做。"},
	chat.SayRunSkipped: {
		"Schedule {1} does not run at {2}, since its last run has not ended. It goes on once that has; /stop there ends it.",
		"定时任务 {1} 的上一次执行还没结束，{2} 的这次已跳过。上一次结束后会照常执行；在它所在的对话里发送 /stop 可结束它。",
	},
	chat.SayRunPrevented: {
		"Schedule {1} was due, and is paused instead. /schedule resume {1} turns it on again.",
		"定时任务 {1} 未能执行，现已暂停。发送 /schedule 恢复 {1} 可重新开启。",
	},
	chat.SayScheduleUnposted: {
		"That was a run of your schedule {1}. Any further runs are paused; /schedule lists them.",
		"这是你的定时任务 {1} 的一次执行。后续的执行已暂停，发送 /schedule 可查看。",
	},
}
