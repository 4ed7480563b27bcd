package render

import "github.com/botmux/botmux/internal/chat"

var screenTexts = sentences{
	chat.SayScreenTitle: {"{Agent}'s terminal", "{agent} 的终端"},
	chat.SayKeySpace:    {"Space", "空格"},
	chat.SayKeyText:     {"Type the line", "输入这行文字"},
	chat.SayKeyLine:     {"A line to type, with no Enter after it", "要输入的一行文字（不会自动回车）"},
	chat.SayRefresh:     {"Refresh", "刷新"},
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
}
