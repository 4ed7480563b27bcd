package render

import "github.com/botmux/botmux/internal/chat"

type text struct{ en, zh string }

// texts has every sentence. {1}, {2} and so on stand for a phrase's arguments.
var texts = map[chat.Say]text{
	chat.SayVerbatim: {"{1}", "{1}"},

	chat.SayNoAnswer: {
		"Claude finished without an answer. Ask again, or see /screen.",
		"Claude 已结束，但没有给出回答。可以再问一次，或用 /screen 查看。",
	},
	chat.SayInterrupted: {
		"Claude was interrupted before it answered. Send a message to go on.",
		"Claude 在回答之前被中断。发一条消息即可继续。",
	},
	chat.SayThrottled: {
		"The API has refused the request, because of a rate limit or a quota.",
		"API 因限流或额度不足拒绝了请求。",
	},
	chat.SayFailed:       {"Claude failed ({1}). {2}", "Claude 出错了（{1}）。{2}"},
	chat.SayAdviceRetry:  {"This usually passes: press Continue.", "这通常是暂时的，可以点“继续”。"},
	chat.SayAdviceSignIn: {"The operator has to check Claude's sign-in.", "请管理员检查 Claude 的登录状态。"},
	chat.SayAdviceOther: {
		"Its words are below; change the request, or ask the operator.",
		"原文见下；请调整请求，或联系管理员。",
	},
	chat.SayAtTerminal: {"Typed at the terminal", "在终端输入"},
	chat.SayAfterTask:  {"Background work finished", "后台任务已结束"},
	chat.SayByItself:   {"Claude went on by itself", "Claude 自行继续"},
	chat.SayContinue:   {"Continue", "继续"},

	chat.SayUnconfirmed: {
		"This message may not have reached Claude, and it was not typed twice. Check /screen, then send it again.",
		"这条消息可能没有送达 Claude，也没有重复输入。请用 /screen 确认后重新发送。",
	},
	chat.SayWithdrawn: {
		"This message was pulled back at the terminal before Claude read it.",
		"这条消息在 Claude 读取之前被终端撤回了。",
	},
	chat.SayBlocked: {"One of Claude's hooks blocked this message. {1}", "这条消息被 Claude 的钩子拦截了。{1}"},
	chat.SayLost: {
		"Claude's process ended before it answered this message. The next message resumes the same session.",
		"Claude 的进程在回答这条消息之前结束了。下一条消息会恢复同一个会话。",
	},
	chat.SayLostForGood: {
		"The conversation ended before Claude answered this message.",
		"对话在 Claude 回答这条消息之前结束了。",
	},
	chat.SayTooOld: {
		"This message is older than {1}, so it was not run.",
		"这条消息已超过 {1}，因此没有执行。",
	},
	chat.SayOvertaken: {
		"This message came late, after a later one had gone ahead, so it was not run.",
		"这条消息送达晚了，排在它之后的消息已先处理，因此没有执行。",
	},
	chat.SayRecalled: {
		"A recalled message was dropped before it reached Claude.",
		"一条已撤回的消息未发给 Claude。",
	},
	chat.SayTooLong: {
		"This message is longer than {1} KB, so it was not run. Send it as a file.",
		"这条消息超过 {1} KB，没有执行。请以文件发送。",
	},
	chat.SayTooManyWaiting: {
		"{1} messages are waiting here already, so this one was not run. Send it again later.",
		"这里已有 {1} 条消息在排队，这一条没有执行。请稍后重发。",
	},
	chat.SayTooManyRunning: {
		"{1} conversations are running, which is the limit. /close one, then send this again.",
		"已有 {1} 个对话在运行，达到上限。请先 /close 一个再重发。",
	},
	chat.SayUnsupported: {
		"This kind of message is not supported ({1}). Send text, an image or a file.",
		"不支持这种消息（{1}）。请发送文字、图片或文件。",
	},
	chat.SayAsFile: {
		"… This reply is very long, so the whole of it is sent as a file.",
		"……这条回复很长，完整内容将以文件发送。",
	},
	chat.SayUnread: {
		"Claude does not get what could not be read: {1}. Files may have up to {2} MB.",
		"以下内容无法读取，不会发给 Claude：{1}。文件最大 {2} MB。",
	},
	chat.SayEmpty: {
		"There was nothing in this message for Claude. /help lists the commands.",
		"这条消息没有可发给 Claude 的内容。/help 可查看命令。",
	},
	chat.SayStranger: {
		"You are not on this bot's list. To get in, give its operator your open_id: {1}",
		"你不在这个机器人的名单里。如需使用，请把你的 open_id 交给管理员：{1}",
	},
	chat.SayOwnersOnly: {"Only an owner may do that.", "只有所有者可以这样做。"},
	chat.SayMislaid: {
		"This message was typed, and then changed or sent at the terminal. It may have run, so it was not typed again. Check /screen before you send it again.",
		"这条消息输入后，在终端被人修改或发送了。它可能已经执行，因此没有再次输入。重新发送前请先用 /screen 确认。",
	},
	chat.SayRecallTooLate: {
		"The recall came too late: Claude has that message already. /stop interrupts it once it runs.",
		"撤回太晚了：Claude 已经收到那条消息。它开始执行后可用 /stop 中断。",
	},
	chat.SayStopWithdrew: {
		"This message was stuck before Claude got it, and /stop has withdrawn it.",
		"这条消息卡住了，Claude 尚未收到，已由 /stop 撤下。",
	},
	chat.SaySendAgain: {"Send again", "重新发送"},

	chat.SayHeldDraft: {
		"Your message waits: there is a draft in Claude's input box at the terminal.",
		"消息在等待：终端的 Claude 输入框里有一份草稿。",
	},
	chat.SayHeldSecondDraft: {
		"Your message waits: there is a draft in Claude's input box at the terminal. Setting it aside would erase an earlier one, so it has to be sent or cleared there.",
		"消息在等待：终端的 Claude 输入框里有一份草稿。暂存它会覆盖之前暂存的草稿，因此需要先在终端发送或清空它。",
	},
	chat.SayHeldDialog: {
		"Your message waits until Claude's open question is answered, here or at the terminal. /screen shows it.",
		"消息在等待：请先在这里或终端回答 Claude 的问题。/screen 可查看。",
	},
	chat.SayHeldLimit: {
		"Your message waits for the usage limit, and is sent after {1}.",
		"消息在等待用量恢复，将在 {1} 之后发送。",
	},
	chat.SayHeldBusy: {
		"This waits until Claude has finished its turn. /stop interrupts it.",
		"将在 Claude 完成本轮后执行。/stop 可中断本轮。",
	},
	chat.SayHeldAway: {
		"Your message waits: Claude's terminal does not respond, or Claude is not in its foreground.",
		"消息在等待：Claude 的终端没有响应，或 Claude 不在前台。",
	},
	chat.SayHeldClash: {
		"Your message waits: Claude has moved to a session of another conversation. /close that one, or /clear at the terminal.",
		"消息在等待：Claude 切换到了另一个对话的会话。请 /close 那个对话，或在终端执行 /clear。",
	},
	chat.SayHeldSlot: {
		"Your message waits its turn: {1} conversations are busy, which is the limit. It runs as soon as one of them is idle or closed; /list shows them.",
		"消息在排队：已有 {1} 个对话在忙，达到上限。其中任何一个空闲或关闭后就会执行；/list 可查看对话。",
	},
	chat.SayHeldStart: {
		"Your message waits: Claude is still starting. /screen shows its terminal, and /restart starts it anew.",
		"消息在等待：Claude 仍在启动。/screen 可查看终端，/restart 可重新启动。",
	},
	chat.SayHeldClosing: {
		"Your message waits: this conversation is closing, and Claude's process has yet to end. /new starts another meanwhile.",
		"消息在等待：本对话正在关闭，Claude 的进程尚未结束。可先用 /new 另开一个对话。",
	},
	chat.SayHeldMoving: {
		"Your message is on its way: Claude is slow to take input just now.",
		"消息正在送达：Claude 目前接收输入较慢。",
	},
	chat.SayHeldFetch: {
		"Your message waits: files or quoted messages are still being downloaded from Lark.",
		"消息在等待：文件或引用的消息仍在下载。",
	},
	chat.SayHeldResume: {
		"The limit has reset. Your message waits for Claude to resume its work first, until {1} at the latest.",
		"用量已恢复。消息在等 Claude 先继续之前的工作，最迟等到 {1}。",
	},
	chat.SayHeldTasks: {
		"This waits until Claude's subagents have finished, since changing the model would end them. /stop ends them now.",
		"切换模型会终止子代理，因此要等它们完成。/stop 可立即终止它们。",
	},
	chat.SayHeldCommand: {
		"Claude is still carrying out a command, and messages wait until it has finished. /stop interrupts it.",
		"Claude 仍在执行命令，消息要等它完成。/stop 可中断。",
	},
	chat.SayHeldTerminal: {
		"Your message waits: Claude's terminal shows something that has to be answered or closed first. /stop presses Esc.",
		"消息在等待：Claude 的终端上有内容需要先回答或关闭。/stop 相当于按 Esc。",
	},
	chat.SayHeldUnreadable: {
		"Your message waits: botmux cannot read Claude's screen, and does not press Enter blindly.",
		"消息在等待：botmux 无法识别 Claude 的屏幕，不会盲目按回车。",
	},
	chat.SayHeldTooSmall: {
		"Your message waits: Claude's pane is too small for botmux to read. It goes on once the pane is larger.",
		"消息在等待：Claude 的窗格太小，botmux 无法识别。窗格调大后会继续。",
	},
	chat.SayHeldSetting: {
		"Your message waits: one of Claude's settings keeps botmux from typing it. It goes on once this is changed: {1}",
		"消息在等待：Claude 的一项设置使 botmux 无法输入。修改这项设置后会继续：{1}",
	},
	chat.SayHeldNotShown: {
		"Claude has not yet shown that it got the message which was typed for it. Nothing is typed twice. /screen shows its terminal.",
		"消息已输入，但 Claude 还没有显示收到。不会重复输入。/screen 可查看终端。",
	},
	chat.SayHeldSettling: {
		"Claude has not yet reacted to what was last typed. It is stopped as soon as it has.",
		"Claude 对上一次输入还没有反应，一有反应就会中断它。",
	},
	chat.SayHeldUnknown: {
		"Your message does not move, and botmux cannot tell why.",
		"消息没有进展，botmux 无法判断原因。",
	},
	chat.SayWaitsAtTerminal: {
		"Claude waits for someone to act at its terminal.",
		"Claude 在终端等待操作。",
	},
	chat.SayWayRecall: {"To drop your message, recall it.", "如不再需要，撤回消息即可。"},
	chat.SayWayRestart: {
		"If nothing else helps, /restart starts Claude anew, with its history.",
		"如果仍无法解决，可用 /restart 重启 Claude，历史会保留。",
	},
	chat.SayWayDetach: {
		"If nothing else helps, /detach lets go of this Claude, and /new starts another.",
		"如果仍无法解决，可用 /detach 解除接管，再用 /new 另开一个对话。",
	},
	chat.SayStash:        {"Set the draft aside and send", "暂存草稿并发送"},
	chat.SaySendNow:      {"Try now", "现在就试"},
	chat.SayNoLongerHeld: {"No longer waiting", "已不再等待"},

	chat.SayLimitHit:      {"Claude has hit its {1}.", "Claude 已达到{1}。"},
	chat.SayLimitSession:  {"5-hour usage limit", "五小时用量上限"},
	chat.SayLimitWeekly:   {"weekly usage limit", "每周用量上限"},
	chat.SayLimitSpend:    {"spending limit", "消费上限"},
	chat.SayLimitOther:    {"usage limit", "用量上限"},
	chat.SayLimitResets:   {"It resets at {1}, in {2}.", "将于 {1} 恢复，还有 {2}。"},
	chat.SayLimitWasReset: {"It has reset since, at {1}.", "已于 {1} 恢复。"},
	chat.SayLimitUnknown: {
		"Reset time unknown: send a message later to try again.",
		"恢复时间未知：请稍后发消息再试。",
	},
	chat.SayLimitArmed: {
		"Claude will then resume by itself, and its answer will be posted here.",
		"届时 Claude 会自动继续，回答将发到这里。",
	},
	chat.SayLimitUnarmed: {
		"Claude will not resume by itself; you will be told here when it can go on.",
		"Claude 不会自动继续；可以继续时会在这里通知你。",
	},
	chat.SayLimitStill: {"The same limit stopped this message too.", "这条消息同样因该上限而未能执行。"},
	chat.SayLimitOver: {
		"The limit has reset, and Claude has not resumed by itself.",
		"用量已恢复，Claude 没有自动继续。",
	},

	chat.SayDied: {
		"Claude's process has ended. The next message resumes the same session.",
		"Claude 的进程已结束。下一条消息会恢复同一个会话。",
	},
	chat.SayDirGone: {
		"Claude was not started, because its directory {1} is gone. Use /cd to move to a directory below {2}. Or use /close to end the conversation.",
		"Claude 未启动：它的目录 {1} 已不存在。请用 /cd 切换到 {2} 之下的目录，或用 /close 结束对话。",
	},
	chat.SayDirForbidden: {
		"This conversation's directory {1} is outside the allowed directories, so nothing was run. Use /cd to move to a directory below {2}. Or use /close to end the conversation.",
		"本对话的目录 {1} 不在允许的目录范围内，因此没有执行。请用 /cd 切换到 {2} 之下的目录，或用 /close 结束对话。",
	},
	chat.SayHistoryGone: {
		"Claude's record of this conversation is gone, so it starts with no memory of it. Tell it what it needs to know.",
		"Claude 的会话记录已不存在，它不记得之前的对话。请把需要的背景重新告诉它。",
	},
	chat.SayQuestionLeft: {
		"Claude's question went unanswered for {1}, and another conversation needed its place, so Claude was stopped. Nothing was approved. The next message resumes the same session.",
		"Claude 的问题已有 {1}无人回答，而另一个对话需要名额，因此 Claude 已停止，没有批准任何操作。下一条消息会恢复同一个会话。",
	},
	chat.SayBroken: {
		"This conversation has stopped because of a fault in botmux. Its messages are kept. The operator can run botmux status to see why. Meanwhile, /new starts another.",
		"botmux 出现故障，本对话已暂停，消息都已保留。管理员可运行 botmux status 查看原因。在此期间可用 /new 另开一个对话。",
	},
	chat.SayStateBroken: {"stopped by a fault", "因故障暂停"},
	chat.SayMoved:       {"Moved to {1}.", "已切换到 {1}。"},
	chat.SayNoStart: {
		"Claude could not be started. The operator can run botmux doctor to see why.",
		"Claude 无法启动。管理员可运行 botmux doctor 查看原因。",
	},
	chat.SayExited: {
		"Claude has exited at the terminal, so this conversation is over.",
		"Claude 已在终端退出，本对话结束。",
	},
	chat.SayExpired: {
		"This conversation closed itself after a long time without use, so nothing was typed. To go on here, put /new before your message. Claude then starts afresh.",
		"本对话因长期未使用已自动关闭，没有输入任何内容。要在这里继续，请在消息前加上 /new，Claude 会从头开始。",
	},
	chat.SayExpiredAnew: {
		"The earlier conversation here closed itself after a long time without use. Your message starts a new one, in which Claude does not remember it.",
		"这里之前的对话因长期未使用已自动关闭。你的消息会开始新的对话，Claude 不记得之前的内容。",
	},
	chat.SayEnded: {
		"This conversation is over, so nothing was typed. Start another with /new or /adopt.",
		"本对话已结束，没有输入任何内容。可用 /new 或 /adopt 开始新的对话。",
	},
	chat.SayUnreadable: {
		"Claude's transcript cannot be read, so its answers wait until the operator has mended this: {1}",
		"无法读取 Claude 的会话记录，回答将在管理员修复后送达：{1}",
	},
	chat.SayAmbiguous: {
		"Your message shows in several of Claude's sessions, so none of them is followed. Its answer is at the terminal.",
		"你的消息出现在 Claude 的多个会话中，因此不跟随其中任何一个。回答请在终端查看。",
	},
	chat.SayClash: {
		"Claude has moved to a session of conversation {1}, and is not followed there. /close that one, or /clear at the terminal.",
		"Claude 切换到了对话 {1} 的会话，这里不会跟随。请 /close 那个对话，或在终端执行 /clear。",
	},

	chat.SayHelpTitle: {
		"Write anything to give it to Claude. These are the commands:",
		"直接发消息即可交给 Claude。可用的命令：",
	},
	chat.SayHelpBody: {
		"/new [dir] [prompt] – start a conversation in a thread\n/status – directory, state, mode and queue\n/list – the open conversations\n/stop – interrupt Claude, or end its background work\n/screen – the terminal as text, with keys if it waits\n/clear – forget the context\n/compact – shorten the context\n/model <name> – change the model\n/cd <dir> – change the directory\n/restart – restart Claude, keeping its history\n/close – end the conversation",
		"/new [目录] [提示] – 在话题中开始新对话\n/status – 目录、状态、权限模式和队列\n/list – 进行中的对话\n/stop – 中断 Claude，或终止后台任务\n/screen – 以文字显示终端，等待操作时可按键\n/clear – 清空上下文\n/compact – 压缩上下文\n/model <名称> – 切换模型\n/cd <目录> – 切换目录\n/restart – 重启 Claude，保留历史\n/close – 结束对话",
	},
	chat.SayHelpOwners: {
		"For owners:\n/adopt [pane] – carry on with a Claude from your desk\n/detach – let go of it\n/allow @person, /revoke @person – let someone in or out",
		"所有者专用：\n/adopt [窗格] – 接管桌面上的 Claude\n/detach – 解除接管\n/allow @某人、/revoke @某人 – 授予或收回使用权",
	},
	chat.SayNoArgs: {
		"/{1} takes nothing after it, so nothing was done. Send it alone, or start with another word to ask Claude.",
		"/{1} 后面不带参数，因此未执行。请单独发送，或换个开头向 Claude 提问。",
	},
	chat.SayNoConversation: {
		"There is no conversation here. Use this command where one runs; /list shows them.",
		"这里没有对话。请在有对话的地方使用此命令；/list 可列出对话。",
	},
	chat.SayNoneOpen: {
		"No conversation is open. Send a message to start one.",
		"当前没有对话。发一条消息即可开始。",
	},
	chat.SayListRow:   {"{1} · {2} · {3} · last active {4}", "{1} · {2} · {3} · 最近活动 {4}"},
	chat.SayListMore:  {"And {1} more, all asleep. /list {2} shows the next.", "另有 {1} 个对话在休眠。发送 /list {2} 查看下一页。"},
	chat.SayListOver:  {"The list has no page {1}. /list shows the first.", "列表没有第 {1} 页。发送 /list 查看第一页。"},
	chat.SayUsageList: {"Send /list, or /list 2 for its second page.", "请发送 /list，或用 /list 2 查看第二页。"},
	chat.SayThreadTaken: {
		"This thread has a conversation already. Send /{1} outside it.",
		"这个话题已有对话。请在话题之外发送 /{1}。",
	},
	chat.SayStarted: {
		"New conversation in {1}. Reply in this thread to talk to it.",
		"已在 {1} 新建对话。在本话题中回复即可。",
	},
	chat.SayNoDir: {"{1} is not a directory. Name one below {2}.", "{1} 不是目录。请指定 {2} 之下的目录。"},
	chat.SayOutside: {
		"{1} is outside the allowed directories. Name one below {2}.",
		"{1} 不在允许的目录范围内。请指定 {2} 之下的目录。",
	},
	chat.SayUsageCd:    {"Name a directory, as in /cd src", "请指定目录，例如 /cd src"},
	chat.SayUsageModel: {"Name one model, as in /model opus", "请指定一个模型，例如 /model opus"},
	chat.SayUsagePerson: {
		"Mention a person or give their open_id, as in /{1} @Ann",
		"请 @ 某人或给出其 open_id，例如 /{1} @小安",
	},
	chat.SayAllowed: {"{1} may now talk to managed conversations.", "{1} 现在可以使用托管对话了。"},
	chat.SayRevoked: {"{1} is no longer let in.", "已收回 {1} 的使用权。"},
	chat.SayStillListed: {
		"{1} is still let in by the configuration file, which only the operator can change.",
		"配置文件仍然允许 {1} 使用，只有管理员可以修改。",
	},
	chat.SayStatus: {
		"Conversation {1}\nDirectory: {2}\nState: {3}\nPermission mode: {4}\nWaiting messages: {5}\nAt the terminal: {6}",
		"对话 {1}\n目录：{2}\n状态：{3}\n权限模式：{4}\n排队消息：{5}\n在终端打开：{6}",
	},
	chat.SayUnknown:       {"not known", "未知"},
	chat.SayStateAsleep:   {"asleep", "休眠"},
	chat.SayStateStarting: {"starting", "启动中"},
	chat.SayStateIdle:     {"idle", "空闲"},
	chat.SayStateWorking:  {"working", "工作中"},
	chat.SayStateWaiting:  {"waiting for an answer", "等待回答"},
	chat.SayStateLimited:  {"waiting for a usage limit", "等待用量恢复"},
	chat.SayAsleep: {
		"Claude is not running. The next message resumes it.",
		"Claude 没有在运行。下一条消息会将其恢复。",
	},
	chat.SayNoScreen: {
		"The terminal does not respond. Try again in a moment.",
		"终端没有响应，请稍后再试。",
	},
	chat.SayStopping:    {"Stopping Claude.", "正在中断 Claude。"},
	chat.SayNothingRuns: {"Claude is not working on anything.", "Claude 当前没有在工作。"},
	chat.SayStillWaiting: {
		"Messages that still wait their turn: {1}. Recall one to drop it.",
		"仍在排队的消息：{1} 条。撤回即可取消。",
	},
	chat.SayStateBackground: {"working in the background", "后台工作中"},
	chat.SayRunsNext: {
		"Messages that Claude has already, and runs next: {1}. Another /stop interrupts that too.",
		"Claude 已收到、接下来会执行的消息：{1} 条。再发一次 /stop 可将其中断。",
	},
	chat.SayTasksGoOn: {
		"This goes on in the background, and another /stop ends it:",
		"以下后台任务仍在继续，再发一次 /stop 可终止：",
	},
	chat.SayStoppingTasks: {"Ending the background work:", "正在终止后台任务："},
	chat.SayRestarting:    {"Restarting Claude. Its history is kept.", "正在重启 Claude，历史会保留。"},
	chat.SayNotManaged: {
		"This Claude was started at a desk, so botmux never stops or restarts it. /detach lets go of it.",
		"这个 Claude 是在桌面上启动的，botmux 不会停止或重启它。/detach 可解除接管。",
	},
	chat.SayNotAdopted: {
		"This Claude was started by botmux, so there is nothing to detach from. /close ends it.",
		"这个 Claude 由 botmux 启动，无需解除接管。/close 可结束对话。",
	},
	chat.SayClosed:   {"This conversation is closed.", "对话已关闭。"},
	chat.SayDetached: {"Detached. Claude keeps running at the terminal.", "已解除接管。Claude 仍在终端运行。"},
	chat.SayCleared:  {"Context cleared.", "上下文已清空。"},
	chat.SayModelSet: {"This conversation now uses the model {1}.", "本对话已改用模型 {1}。"},
	chat.SayRan: {
		"/{1} was sent to Claude. /screen shows the result.",
		"已向 Claude 发送 /{1}。/screen 可查看结果。",
	},

	chat.SayAdoptPick:   {"Which Claude should this thread carry on with?", "要在这里接管哪个 Claude？"},
	chat.SayAdoptRow:    {"{1} · {2}\n{3} · {4} · begun {5} ago", "{1} · {2}\n{3} · {4} · {5}前开始"},
	chat.SayAdoptButton: {"Adopt {1}", "接管 {1}"},
	chat.SayAdoptNone: {
		"No Claude was found in your tmux panes, or each has a conversation already. Start claude inside tmux, then try again.",
		"tmux 窗格中没有找到 Claude，或它们都已有对话。请在 tmux 里启动 claude 后再试。",
	},
	chat.SayAdoptNoTarget: {
		"No Claude runs in {1}. Send /adopt alone in a direct chat to see the panes.",
		"{1} 中没有运行 Claude。在单聊中发送 /adopt 可查看窗格。",
	},
	chat.SayAdoptNameIt: {
		"In a group, name the pane, as in /adopt work:0.1. The list is shown only in a direct chat.",
		"在群里请指定窗格，例如 /adopt work:0.1。列表只在单聊中显示。",
	},
	chat.SayAdoptGone: {
		"That Claude is no longer in its pane, so nothing was adopted. Send /adopt again.",
		"那个 Claude 已不在原窗格，未接管。请重新发送 /adopt。",
	},
	chat.SayAdoptTaken: {
		"That Claude or its session belongs to conversation {1}. /detach or /close that one first.",
		"那个 Claude 或其会话属于对话 {1}。请先在那里 /detach 或 /close。",
	},
	chat.SayAdoptWarn: {
		"Everything typed and answered at this terminal will be mirrored here, for the whole group to read. Only owners may type.",
		"这个终端里的输入和回答都会同步到这里，群内所有人可见。只有所有者可以输入。",
	},
	chat.SayAdopted: {
		"Adopted {1}, in {2}. Reply in this thread to type there; turns typed at the terminal show here too. /detach lets go.",
		"已接管 {1}（{2}）。在本话题中回复即可输入；终端里的对话也会显示在这里。/detach 可解除接管。",
	},
	chat.SayLastExchange: {"The last exchange:", "最近一轮对话："},
	chat.SayCancel:       {"Cancel", "取消"},

	chat.SayAskTool:     {"Claude wants to use {1}", "Claude 请求使用 {1}"},
	chat.SayAskQuestion: {"Claude has a question", "Claude 有问题要问"},
	chat.SayAskPlan:     {"Claude has a plan", "Claude 提出了方案"},
	chat.SayAskDialog:   {"Claude is asking at the terminal", "Claude 在终端等待回答"},
	chat.SayAllow:       {"Allow", "允许"},
	chat.SayAllowAlways: {"Allow for this conversation", "本对话内都允许"},
	chat.SayAlwaysCommand: {
		"“For this conversation” covers this exact command, in this directory.",
		"“本对话内”仅指在当前目录下执行这条完全相同的命令。",
	},
	chat.SayAlwaysFile: {
		"“For this conversation” covers doing this to this file, from this directory.",
		"“本对话内”指在当前目录下对这个文件的同类操作。",
	},
	chat.SayAlwaysTool:   {"“For this conversation” covers every use of {1} in this directory.", "“本对话内”指在当前目录下对 {1} 的所有调用。"},
	chat.SayDeny:         {"Deny", "拒绝"},
	chat.SayReason:       {"Reason, if you deny (optional)", "拒绝的理由（可选）"},
	chat.SayApprove:      {"Approve", "批准"},
	chat.SayKeepPlanning: {"Keep planning", "继续规划"},
	chat.SayFeedback:     {"What to change (optional)", "需要修改之处（可选）"},
	chat.SayOwnAnswer:    {"Or your own answer", "或自行填写"},
	chat.SaySend:         {"Send", "发送"},
	chat.SayEscape:       {"Cancel (Esc)", "取消（Esc）"},
	chat.SayChose:        {"{1} chose: {2}", "{1} 选择了：{2}"},
	chat.SayElsewhere:    {"Answered at the terminal, or no longer asked", "已在终端回答，或已失效"},
	chat.SayOutdated:     {"No longer needed", "已无需处理"},
	chat.SayWorking:      {"Working for {1}", "已工作 {1}"},
	chat.SayWorked:       {"Turn ended after {1}", "本轮已结束，用时 {1}"},
	chat.SayStep:         {"Step {1}: {2}", "第 {1} 步：{2}"},
	chat.SayThinking:     {"Thinking", "思考中"},
	chat.SayStop:         {"Stop", "停止"},
	chat.SayAskedBy:      {"Subagent “{1}”: {2}", "子代理“{1}”：{2}"},
	chat.SayWordsFor:     {"Your words, for “{1}”", "选择“{1}”时请填写"},
	chat.SayUseKeys:      {"Use the keys", "改用按键"},
	chat.SayScreenTitle:  {"Claude's terminal", "Claude 的终端"},
	chat.SayKeySpace:     {"Space", "空格"},
	chat.SayKeyText:      {"Type the line", "输入这行文字"},
	chat.SayKeyLine:      {"A line to type, with no Enter after it", "要输入的一行文字（不会自动回车）"},
	chat.SayRefresh:      {"Refresh", "刷新"},
	chat.SayEnterCosts: {
		"Enter is not offered: it would choose something that costs money.",
		"不提供回车：它会选中需要付费的选项。",
	},
	chat.SayEnterNotWhole: {
		"Enter is not offered: it would approve or submit something that is not shown whole.",
		"不提供回车：它会批准或提交未完整显示的内容。",
	},
	chat.SayKeyNotPressed: {
		"The screen had changed, so that key was not pressed.",
		"屏幕已经变化，刚才的键没有按下。",
	},
	chat.SayScreenPaused: {
		"The screen keeps changing, so this card no longer follows it. Press Refresh.",
		"屏幕一直在变化，这张卡片不再自动更新。请点“刷新”。",
	},
	chat.SayTasks:           {"Running in the background:", "后台运行中："},
	chat.SayTaskSubagent:    {"• subagent: {1}", "• 子代理：{1}"},
	chat.SayTaskShell:       {"• shell: {1}", "• 命令：{1}"},
	chat.SayMoreTasks:       {"… and {1} more", "……另有 {1} 个"},
	chat.SayTasksOver:       {"The background work has ended.", "后台任务已结束。"},
	chat.SayClickTaken:      {"Got it", "已收到"},
	chat.SayClickDenied:     {"You are not allowed to answer this.", "你无权操作。"},
	chat.SayClickSpent:      {"This was already answered, or is too old.", "已经回答过，或已过期。"},
	chat.SayClickIncomplete: {"Fill in what this button needs first.", "请先填写所需的内容。"},
	chat.SayClickFailed:     {"That could not be stored. Try again.", "未能保存，请重试。"},

	chat.SayTestTitle: {"botmux self-test", "botmux 自检"},
	chat.SayTestBegins: {
		"Open this message's thread and go to its end, past some samples: four small steps wait there. None of it reaches Claude.",
		"请打开这条消息的话题，越过前面的样例滑到最后，完成四个小步骤。话题里的内容不会发给 Claude。",
	},
	chat.SayTestPassed: {
		"All {1} checks passed. To talk to Claude, write outside this thread.",
		"{1} 项检查全部通过。要和 Claude 对话，请在这个话题之外发消息。",
	},
	chat.SayTestMixed: {
		"{1} of {2} checks passed. The report in the terminal says what to do about the others.",
		"{2} 项检查中有 {1} 项通过。其余各项如何处理，请看终端里的报告。",
	},
	chat.SayTestStopped:    {"The self-test was stopped before its end.", "自检已中止。"},
	chat.SayTestSample:     {"(A sample: there is nothing to do here.)", "（样例，无需操作）"},
	chat.SayTestStep:       {"Self-test, step {1} of {2}", "自检：第 {1} 步，共 {2} 步"},
	chat.SayTestWait:       {"After {1} the test goes on without this step.", "{1}内未操作，将跳过这一步。"},
	chat.SayTestPress:      {"Press the button below.", "请点击下面的按钮。"},
	chat.SayTestButton:     {"Press me", "点我"},
	chat.SayTestSubmit:     {"Fill in this form, and send it.", "请填写这张表单并发送。"},
	chat.SayTestPickOne:    {"Pick any one", "任选一项"},
	chat.SayTestPickSome:   {"Pick any two", "任选两项"},
	chat.SayTestTypeWord:   {"Type any word", "随便输入一个词"},
	chat.SayTestLeaveEmpty: {"Leave this one empty", "这一项请留空"},
	chat.SayTestReply:      {"Reply here, inside this thread, with the number {1}", "请在这个话题里回复数字 {1}"},
	chat.SayTestRecall: {
		"Now recall that reply: long-press or right-click it, and choose Recall.",
		"现在请撤回刚才的回复：长按或右键点击它，选择“撤回”。",
	},
	chat.SayTestDone:     {"Done, thank you.", "已完成，谢谢。"},
	chat.SayTestSkipped:  {"Nothing arrived in time, so this step was skipped.", "没有及时收到操作，已跳过这一步。"},
	chat.SayTestMark:     {"(The test's own mark: {1})", "（自检用的标记：{1}）"},
	chat.SayTestNotAsked: {"The self-test is not waiting for this card.", "自检没有在等这张卡片。"},
	chat.SayTestNotForClaude: {
		"This answers a self-test, so Claude has not seen it. To talk to Claude, write a new message outside the test's thread.",
		"这条消息属于自检，没有发给 Claude。要和 Claude 对话，请在自检话题之外发新消息。",
	},
}
