package demopage

// words are the page's own texts in one language.
type words struct {
	Language    string
	Scripted    string
	Live        string
	Welcome     string
	YouAre      string
	Owner       string
	Teammate    string
	Direct      string
	Group       string
	Recall      string
	Recalled    string
	Working     string
	Image       string
	Placeholder string
	Send        string
	Attach      string
	Reply       string
	InThread    string
	Cancel      string
	Offline     string
	Empty       string
	TooBig      string
	NoThread    string
	NoAnswer    string
}

var english = words{
	Language:    "en",
	Scripted:    "Simulated Lark, real tmux and Claude Code. The model is scripted: start with --live for your own.",
	Live:        "Simulated Lark. The model is live: this is your own Claude, and it uses your account.",
	Welcome:     "Send a message, or tap a suggestion below.",
	YouAre:      "You are",
	Owner:       "Administrator",
	Teammate:    "Teammate",
	Direct:      "Direct",
	Group:       "Group",
	Recall:      "Recall",
	Recalled:    "This message was recalled.",
	Working:     "On it",
	Image:       "Image",
	Placeholder: "Message botmux",
	Send:        "Send",
	Attach:      "Attach files",
	Reply:       "Reply in thread",
	InThread:    "In the thread:",
	Cancel:      "Cancel",
	Offline:     "The demo is not running. Start it again and open the address that it prints.",
	Empty:       "Write something or attach a file.",
	TooBig:      "The message could not be read. With its files it may have 100 MB at most.",
	NoThread:    "That thread does not exist. Reload the page.",
	NoAnswer:    "The bot did not answer. Try again.",
}

var chinese = words{
	Language:    "zh",
	Scripted:    "飞书是模拟的，tmux 和 Claude Code 是真实的。模型按脚本回答；加上 --live 启动可使用你自己的模型。",
	Live:        "飞书是模拟的。模型是真实的：这是你自己的 Claude，会消耗你账号的用量。",
	Welcome:     "发一条消息，或点下面的示例。",
	YouAre:      "身份",
	Owner:       "管理员",
	Teammate:    "同事",
	Direct:      "单聊",
	Group:       "群聊",
	Recall:      "撤回",
	Recalled:    "这条消息已撤回。",
	Working:     "在做了",
	Image:       "图片",
	Placeholder: "发送给 botmux",
	Send:        "发送",
	Attach:      "添加文件",
	Reply:       "在话题中回复",
	InThread:    "回复话题：",
	Cancel:      "取消",
	Offline:     "演示没有在运行。请重新启动，并打开它给出的地址。",
	Empty:       "请输入内容或添加文件。",
	TooBig:      "无法读取这条消息。连同文件最多 100 MB。",
	NoThread:    "该话题不存在，请刷新页面。",
	NoAnswer:    "机器人没有响应，请重试。",
}
