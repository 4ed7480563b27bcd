package render

import "github.com/botmux/botmux/internal/chat"

var joinTexts = sentences{
	chat.SayNoFleet: {
		"This bot runs on one machine only. The administrator can open it to others with [fleet] in its configuration.",
		"这个机器人只在一台机器上运行。管理员可在配置中设置 [fleet]，让其他机器加入。",
	},
	chat.SayJoinInPrivate: {
		"Send /join to me in a direct chat. Its answer is a secret.",
		"请在单聊中给我发送 /join，因为回复的内容需要保密。",
	},
	chat.SayJoinTitle: {"Add your own machine", "加入你自己的机器"},
	chat.SayJoinRunThis: {
		"Install botmux, tmux and {product} there, and run this within {1}. It works once. Show it to nobody.",
		"在那台机器上装好 botmux、tmux 和 {product}，并在 {1}内运行下面的命令。它只能用一次，请勿给别人看。",
	},
	chat.SayJoinThen: {"Then keep it running:", "然后让它保持运行："},
	chat.SayJoinTrust: {
		"Only you can talk to {agent} there, or approve its commands. But your machine trusts this bot to say who is speaking, so whoever runs the bot could act as you there, and can read those conversations.",
		"只有你能和那里的 {agent} 对话、批准它的命令。但你的机器相信本机器人所说的发言人身份，所以运行机器人的人有能力以你的名义操作，也能读到这些对话。",
	},
	chat.SayBadMachineName: {
		"A machine's name is one word of up to {1} letters, digits, - and _, as in /join laptop.",
		"机器名须是一个词，最多 {1} 个字符，可用文字、数字、- 和 _，例如 /join laptop。",
	},
	chat.SayMachineNameTaken: {
		"There is a machine called {1} already. Choose another name.",
		"已经有一台叫 {1} 的机器了，请换个名字。",
	},
	chat.SayTooManyMachines: {
		"You have {1} machines, which is the limit. Remove one with /machines remove and its name.",
		"你已有 {1} 台机器，达到上限。请先用 /machines remove 加机器名移除一台。",
	},
	chat.SayJoined: {
		"{1} has joined as your machine. Your new conversations start there: try /new hello. If this chat has a conversation already, that stays where it is until you /close it.\nIf this was not you, send /machines remove {1}",
		"{1} 已作为你的机器加入，你的新对话会在那里开始：试试 /new 你好。如果这个聊天里已有对话，它会留在原处，直到你 /close。\n如果不是你本人操作，请发送 /machines remove {1}",
	},
	chat.SayJoinedAnother: {
		"{1} has joined as another machine of yours. To work there, send /new {1}: and your message.\nIf this was not you, send /machines remove {1}",
		"{1} 已作为你的另一台机器加入。发送 /new {1}: 加消息，即可在那里工作。\n如果不是你本人操作，请发送 /machines remove {1}",
	},
	chat.SayMachinesTitle:       {"Machines", "机器"},
	chat.SayMachineRow:          {"{1} · {2} · {3}", "{1} · {2} · {3}"},
	chat.SayMachineOnline:       {"online", "在线"},
	chat.SayMachineAwayFor:      {"away for {1}", "已离线 {1}"},
	chat.SayMachineNotYet:       {"not started yet", "尚未启动"},
	chat.SayMachineOtherRelease: {"runs another version of botmux", "botmux 版本不一致"},
	chat.SayMachineYours:        {"yours", "你的"},
	chat.SayMachineShared:       {"shared", "共用"},
	chat.SayMachineOf:           {"belongs to {1}", "属于 {1}"},
	chat.SayMachineIsDefault:    {"Your new conversations start here.", "你的新对话在这里开始。"},
	chat.SayMachineProjects:     {"Projects: {1}", "项目：{1}"},
	chat.SayMachinesHint: {
		"To choose one, write its name and a colon, as in /new {1}: hello. /join adds a machine of your own.",
		"写上机器名和冒号即可指定机器，例如 /new {1}: 你好。发送 /join 可加入你自己的机器。",
	},
	chat.SayUsageMachines: {
		"Send /machines for the list, or /machines remove and a name to take a machine out.",
		"发送 /machines 查看列表；发送 /machines remove 加机器名可移除机器。",
	},
	chat.SayNotYourMachine: {
		"Only the person whose machine it is, or the administrator, can remove {1}.",
		"只有机器的主人或管理员可以移除 {1}。",
	},
	chat.SayNoSuchMachine: {"There is no machine called {1}. /machines lists them.", "没有叫 {1} 的机器。发送 /machines 查看列表。"},
	chat.SayFrontStays:    {"{1} runs the bot itself, so it cannot be removed.", "机器人本身运行在 {1} 上，无法移除。"},
	chat.SayYoursRemoved: {
		"The administrator has removed your machine {1}, and closed its conversations. /machines shows where your new ones start.",
		"管理员已移除你的机器 {1}，并结束了它上面的对话。发送 /machines 可查看新对话会在哪里开始。",
	},
	chat.SayMachineRemoved: {
		"Removed {1}, and closed its conversations. It needs a new /join to come back.",
		"已移除 {1}，并结束了它上面的对话。要再次加入，需重新 /join。",
	},
}

var machineTexts = sentences{
	chat.SayOnMachine: {"on {1}", "运行于 {1}"},
	chat.SayUnknownMachine: {
		"There is no machine called {1}, so nothing was started. /machines lists those that you can use.",
		"没有叫 {1} 的机器，因此没有开始对话。发送 /machines 查看你能用的机器。",
	},
	chat.SayColonMissing: {
		"Nothing was started, since {1} is the name of a machine. To work there, add a colon, as in /new {1}: hello. For a directory, write ./{1}",
		"{1} 是一台机器的名字，因此没有开始对话。要在那里工作，请加上冒号，例如 /new {1}: 你好。如果指的是目录，请写 ./{1}",
	},
	chat.SayLacksProject: {
		"Nothing was started, since {1} has no project called {2}. Its owner can add that to its configuration.",
		"{1} 上没有叫 {2} 的项目，因此没有开始对话。机器的主人可以把它加入那里的配置。",
	},
	chat.SayForgotten: {
		"{1} no longer has this conversation, so this was not run. Start another with /new.",
		"{1} 上已没有这个对话，这条消息未执行。请用 /new 开始新对话。",
	},
	chat.SayNotLetOnMachine: {
		"{1} does not let you in, so this was not run. Its owner can add you to its [access]; your id is {2}. /machines lists those that you can use.",
		"{1} 没有向你开放，这条消息未执行。机器的主人可把你加入它的 [access]，你的 ID 是 {2}。发送 /machines 查看你能用的机器。",
	},
	chat.SayOnlyMachineOwners: {"Only an owner of {1} can do that.", "只有 {1} 的主人可以这样做。"},
	chat.SayOtherMachinesCard: {
		"That button came from {1}, and works only there. Send your message anew.",
		"那个按钮来自 {1}，只对那台机器有效。请重新发送你的消息。",
	},
	chat.SayMachineAway: {
		"{1} cannot be reached. It may be asleep, or the connection to it may be down.",
		"联系不上 {1}，它可能在休眠，也可能是连接中断了。",
	},
	chat.SayMachineNotStarted: {
		"{1} has joined, but botmux has not connected from there yet. Run botmux service install on it.",
		"{1} 已加入，但那里的 botmux 还没有连上来。请在那台机器上运行 botmux service install。",
	},
	chat.SayMachineTooOld: {
		"botmux on {1} is too old for this bot. Its owner has to upgrade it.",
		"{1} 上的 botmux 版本太旧，需要机器的主人升级。",
	},
	chat.SayMachineTooNew: {
		"botmux on {1} is newer than this bot. The administrator has to upgrade the bot.",
		"{1} 上的 botmux 比本机器人新，需要管理员升级机器人。",
	},
	chat.SayWaitsForMachine: {
		"Your message waits for it for up to {1}. /stop withdraws it.",
		"你的消息最多会等它 {1}。发送 /stop 可撤回。",
	},
	chat.SayAnswerWhenBack: {
		"It may have your message already. This goes on when it is back.",
		"它可能已经收到了你的消息，恢复连接后会继续。",
	},
	chat.SayAskWhenBack: {"Send this again when it is back.", "请等它恢复连接后再发一次。"},
	chat.SayWayElsewhere: {
		"To work elsewhere meanwhile, send /new {1}: and your message, outside this thread.",
		"想先在别处工作，请在话题之外发送 /new {1}: 加你的消息。",
	},
	chat.SayLinkSlow: {
		"{1} is connected, but something has not got through yet: perhaps a large file, or a disk is full. botmux keeps trying, and nothing is lost. To work elsewhere meanwhile, see /machines.",
		"{1} 在线，但有内容还没传完：可能是文件较大，或磁盘已满。botmux 会继续尝试，不会丢失。想先在别的机器上工作，请看 /machines。",
	},
	chat.SayClickWaits: {"Noted. {1} gets it when it is back.", "已记录，{1} 恢复连接后生效。"},
	chat.SayMachineStayedAway: {
		"This message was not run, since {1} stayed away for {2}.",
		"{1} 离线已达 {2}，这条消息未执行。",
	},
	chat.SayNeverStarted: {
		"This message was not run, since its conversation never started on {1}.",
		"这个对话未能在 {1} 上开始，这条消息未执行。",
	},
	chat.SayWithdrewWaiting: {
		"Withdrawn: the messages that were waiting for {1} ({2} in all). They will not run.",
		"已撤回等待 {1} 的 {2} 条消息，它们不会执行。",
	},
	chat.SayMachineLeft: {
		"{1} was removed from this bot, so this conversation is over and this message gets no answer. Start another with /new.",
		"{1} 已被移除，本对话结束，这条消息不会有回复。请用 /new 开始新对话。",
	},
	chat.SayNotListed: {"Not listed: what is on {1}, which cannot be reached.", "联系不上 {1}，那里的内容未列出。"},
	chat.SayTooLargeForLink: {
		"This is too large to go from one machine to another: the limits are 30 MB for a reply or a file, and 100 files at once. Read it at the terminal.",
		"内容太大，无法在机器之间传送（上限：单条回复或单个文件 30 MB，一次 100 个文件）。请在终端查看。",
	},
}
