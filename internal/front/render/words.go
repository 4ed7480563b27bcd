package render

import "time"

// These are the sentences in which this package speaks of a reply's own delivery.
var (
	wordPart   = text{"Part {1}/{2}", "第 {1}/{2} 部分"}
	wordEmpty  = text{"(empty)", "（空）"}
	wordCut    = text{"… The rest does not fit in this card.", "……其余内容在这张卡片里放不下。"}
	wordMasked = text{
		"Lark's content audit refused this message, so its e-mail addresses and phone numbers are masked.",
		"这条消息未通过内容审核，其中的邮箱地址和电话号码已作遮盖。",
	}
	wordNoButtons = text{
		"Lark refused this as a card, so its buttons are missing. Use a command, or answer at the terminal.",
		"这条消息无法以卡片发送，按钮未能显示。请使用命令，或在终端里回答。",
	}
	wordUndelivered = text{
		"A reply could not be delivered: Lark refused it. Read it at the terminal, or ask for it in other words.",
		"有一条回复被拒收，未能送达。请在终端里查看，或让 {agent} 换一种写法。",
	}
	wordFileUndelivered = text{
		"The file {1} could not be delivered. It must hold 1 byte to 30 MB, and the app needs the im:resource scope.",
		"文件 {1} 未能送达。文件不能为空或超过 30 MB，且应用需要 im:resource 权限。",
	}
	wordSimplerForm = text{
		"Lark keeps refusing a reply, with code {1}. botmux now tries it in a simpler form.",
		"有一条回复一直被拒收（错误码 {1}），botmux 将改用更简单的形式发送。",
	}
	wordNotShown = text{"Lark refused this card's update.", "这张卡片的更新被拒收。"}

	timeLayout = text{"Mon 2 Jan 15:04 MST", "1月2日 15:04 MST"}
	// fullTimeLayout has a gap for the Chinese weekday, which package time does not know.
	fullTimeLayout = text{"Mon 2 Jan 2006 15:04 MST", "2006年1月2日 {1} 15:04 MST"}
)

var chineseWeekdays = [...]string{"周日", "周一", "周二", "周三", "周四", "周五", "周六"}

// durationUnits are the units in which a duration is written, largest first.
var durationUnits = []struct {
	size time.Duration
	name text
}{
	{24 * time.Hour, text{"d", "天"}},
	{time.Hour, text{"h", "小时"}},
	{time.Minute, text{"min", "分钟"}},
	{time.Second, text{"s", "秒"}},
}
