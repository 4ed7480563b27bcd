package render

import "github.com/botmux/botmux/internal/chat"

var workTexts = sentences{
	chat.SayChangesTitle:   {"Changed files: {1} (+{2} −{3})", "{1} 个文件有改动（+{2} −{3}）"},
	chat.SayNoChanges:      {"Nothing has changed in {1}.", "{1} 中没有改动。"},
	chat.SayChangedFile:    {"{1}  +{2} −{3}", "{1}  +{2} −{3}"},
	chat.SayChangedPrivate: {"{1}  (may hold secrets, so it is not in the patch)", "{1}（可能含有密钥，未放入补丁）"},
	chat.SayPatchAsFile:    {"The patch follows as a file.", "完整补丁见随后的文件。"},
	chat.SayPatchTooLarge: {
		"The patch is too large to send. Ask for a part of it, as in /diff src",
		"补丁太大，无法发送。可以只看一部分，例如 /diff src",
	},
	chat.SayChangesTooLarge: {
		"There are too many changes to list. Ask for a part of them, as in /diff src",
		"改动太多，无法列出。可以只看一部分，例如 /diff src",
	},
	chat.SayNoRepository: {
		"{1} is not in a git repository, so there is nothing to compare with. /get sends a file.",
		"{1} 不在 git 仓库中，没有可对比的内容。/get 可发送文件。",
	},
	chat.SayUsageGet:   {"Name a file, as in /get README.md", "请指定文件，例如 /get README.md"},
	chat.SayNoSuchFile: {"There is no file {1} in {2}.", "{2} 中没有文件 {1}。"},
	chat.SayFileOutside: {
		"{1} is outside this conversation's directory, {2}. Only what is in there can be sent.",
		"{1} 不在本对话的目录 {2} 中。只能发送该目录里的内容。",
	},
	chat.SayFilePrivate: {
		"{1} may hold keys or passwords, so it is never sent to the chat.",
		"{1} 可能含有密钥或密码，不会发到聊天中。",
	},
	chat.SayFileNotSendable: {
		"{1} cannot be sent. Lark takes one file at a time, of 1 byte to 30 MB, and no folders.",
		"无法发送 {1}。每次只能发送一个非空且不超过 30 MB 的文件，不能是文件夹。",
	},
	chat.SayCouldNotRead: {"{1} could not be read: {2}", "无法读取 {1}：{2}"},
}
