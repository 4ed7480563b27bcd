package render

import "github.com/botmux/botmux/internal/chat"

var placeTexts = sentences{
	chat.SayStarted: {
		"New conversation in {1}. Reply in this thread to talk to it.",
		"已在 {1} 新建对话。在本话题中回复即可。",
	},
	chat.SayStartedIn: {"New conversation in {1}", "已在 {1} 新建对话"},
	chat.SayReplyOrMove: {
		"Reply in this thread to begin, or first move it to:",
		"在本话题中回复即可开始，也可以先切换到：",
	},
	chat.SayNoSuchPlace: {"No project or directory is called {1}.", "没有名为 {1} 的项目或目录。"},
	chat.SayTakenAsPrompt: {
		"No project or directory is called {1}, so {agent} gets it as part of your message.",
		"没有名为 {1} 的项目或目录，因此它会作为消息的一部分发给 {agent}。",
	},
	chat.SayDidYouMean: {"Did you mean one of these?", "你要找的是下面这些吗？"},
	chat.SaySharedCheckout: {
		"⚠ Another conversation works in {1} too, so edits and commits can get mixed up. The administrator can give each its own copy, with worktree = true for this project.",
		"⚠ 还有别的对话也在 {1} 中工作，彼此的修改和提交可能混在一起。管理员可为该项目设置 worktree = true，让每个对话使用独立的副本。",
	},

	chat.SayOwnWorktree: {
		"It works in a copy of its own, on the branch {1}.",
		"本对话使用独立的副本，分支为 {1}。",
	},
	chat.SayNoWorktreeHere: {
		"{1} is not a git repository, so this conversation gets no copy of its own and works right there.",
		"{1} 不是 git 仓库，无法创建独立的副本，本对话将直接在该目录中工作。",
	},
	chat.SayWorktreeFailed: {
		"This conversation's own copy of {1} could not be made, so nothing was run. Try again once the administrator has fixed this:",
		"无法为本对话创建 {1} 的独立副本，因此没有执行。请在管理员解决以下问题后重试：",
	},
	chat.SayOneWorktree: {
		"This conversation has its own copy of {1}, and cannot have a second one. Start another with /new, outside this thread.",
		"本对话已有 {1} 的独立副本，不能再有第二个。请在本话题之外用 /new 另开一个对话。",
	},
	chat.SayKeptUnsaved: {
		"Its copy has files that are not committed, so it was kept: {1}, on the branch {2}.",
		"副本中有尚未提交的文件，因此已保留：{1}，分支为 {2}。",
	},
	chat.SayKeptUnmerged: {
		"Its copy has commits that are not merged or pushed, so it was kept: {1}, on the branch {2}.",
		"副本中有尚未合并或推送的提交，因此已保留：{1}，分支为 {2}。",
	},
	chat.SayKeptUnchecked: {
		"Its copy was kept, since git could not check or remove it: {1}, on the branch {2}.",
		"git 未能检查或删除副本，因此已保留：{1}，分支为 {2}。",
	},

	chat.SayProjectIs:     {"New conversations here start in {1}", "这里的新对话从 {1} 开始"},
	chat.SayProjectIsNone: {"Which project is this chat for?", "这个聊天用于哪个项目？"},
	chat.SayProjectBound:  {"From now on, new conversations here start in {1}.", "从现在起，这里的新对话将从 {1} 开始。"},
	chat.SayProjectUnbound: {
		"From now on, new conversations here start in the default directory.",
		"从现在起，这里的新对话将从默认目录开始。",
	},
	chat.SayUnbindProject:  {"No project", "不绑定项目"},
	chat.SayUnknownProject: {"There is no project called {1}. Pick one:", "没有名为 {1} 的项目，请选择："},
	chat.SayNoProjects: {
		"No projects are set up. The administrator can add them to the configuration file, under [[projects]].",
		"还没有设置任何项目。管理员可在配置文件的 [[projects]] 中添加。",
	},
	chat.SayProjectGone: {
		"This chat's project {1} no longer exists, so the conversation starts in {2}. /project picks another.",
		"这个聊天绑定的项目 {1} 已不存在，对话将从 {2} 开始。/project 可另选一个。",
	},

	chat.SayMoved:   {"Moved to {1}.", "已切换到 {1}。"},
	chat.SayUsageCd: {"Name a directory, as in /cd src", "请指定目录，例如 /cd src"},
	chat.SayNoDir: {
		"{1} is not a directory. Name one below {2}.",
		"{1} 不是目录。请指定 {2} 之下的目录。",
	},
	chat.SayOutside: {
		"{1} is outside the allowed directories. Name one below {2}.",
		"{1} 不在允许的目录范围内。请指定 {2} 之下的目录。",
	},
	chat.SayOrAProject: {
		"In place of a directory, you can name a project: {1}.",
		"除了目录，也可以写项目名：{1}。",
	},
	chat.SayDirGone: {
		"{Agent} was not started, because its directory {1} is gone. Use /cd to move to a directory below {2}. Or use /close to end the conversation.",
		"{agent} 未启动：它的目录 {1} 已不存在。请用 /cd 切换到 {2} 之下的目录，或用 /close 结束对话。",
	},
	chat.SayDirForbidden: {
		"This conversation's directory {1} is outside the allowed directories, so nothing was run. Use /cd to move to a directory below {2}. Or use /close to end the conversation.",
		"本对话的目录 {1} 不在允许的目录范围内，因此没有执行。请用 /cd 切换到 {2} 之下的目录，或用 /close 结束对话。",
	},
}
