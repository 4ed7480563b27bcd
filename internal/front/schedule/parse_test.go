package schedule

import (
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func zoneNamed(t testing.TB, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// monday is 02:07:30 in UTC.
var monday = time.Date(2027, time.January, 4, 10, 7, 30, 500, time.FixedZone("", 8*60*60))

// readable has the ways to say each stored rule, on monday.
var readable = map[string][]string{
	"cron 0 9 * * *": {
		"daily 9am", "Daily 9:00", "DAILY  09:00", "daily\u00a09 AM", "every day at 9:00", "everyday 9 a.m.", "each day @ 9:00",
		"9am daily", "at 9:00 every day", "daily, 9:00", "daily 9:00:00", "every morning at 9:00", "daily at 9 in the morning",
		"每天 9:00", "每天9点", "每天　９：００", "每日九点", "每天上午9点整", "每天早上九点钟", "每天 9 点", "每早9点", "每天9时",
		"0 9 * * *", "`0 9 * * *`", `"0 9 * * *"`, "“0 9 * * *”", "'0  9 * * *'", "cron 0 9 * * *",
	},
	"cron 30 21 * * *": {
		"every day at 9:30pm", "daily 9:30 pm", "daily 9:30 P.M.", "daily 9.30pm", "daily 21:30", "daily 21:30 pm",
		"every night at 9:30", "daily 9:30 in the evening", "daily 9:30 at night",
		"每天晚上9点半", "每晚九点半", "每天晚上9:30", "每天21点30", "每天二十一点三十分", "每天晚上九点三十", "每天 9:30pm",
	},
	"cron 0 0 * * *":   {"daily 12am", "daily at midnight", "daily 0:00", "daily 24:00", "每天零点", "每天凌晨12点", "每天晚上12点"},
	"cron 0 12 * * *":  {"daily 12pm", "daily at noon", "每天中午12点", "每天十二点"},
	"cron 0 13 * * *":  {"每天中午1点", "每天下午一点"},
	"cron 0 2 * * *":   {"每天两点", "每天凌晨两点"},
	"cron 30 10 * * *": {"每天十点半"},
	"cron 5 9 * * *":   {"每天九点零五分", "每天9点5分", "每天9点05", "每天九点零五"},
	"cron 15 9 * * *":  {"每天9点一刻", "每天九点一刻钟", "每天九点十五"},
	"cron 45 9 * * *":  {"每天9点三刻"},
	"cron 0 9 * * 1,2,3,4,5": {
		"weekdays 9:00", "every weekday at 9am", "on weekdays at 9:00", "mon-fri 9:00", "Monday to Friday 9:00", "mon – fri 9:00",
		"9:00 on weekdays", "every weekday morning at 9:00", "工作日 9:00", "周一到周五 9:00", "每周一至五9点", "星期一到星期五上午九点",
	},
	"cron 30 9 * * 1,2,3,4,5": {"每个工作日早上9点半"},
	"cron 0 9 * * 0,6":        {"weekends 9:00", "sat and sun 9am", "sat-sun 9:00", "周末 9:00", "每周末9点", "周六日9点", "每周六、周日 9:00"},
	"cron 0 9 * * 1":          {"monday 9:00", "every Monday at 9am", "mondays 9:00", "weekly on monday 9:00", "每周一9点", "每周一九点", "每个星期一的9点"},
	"cron 0 15 * * 1":         {"每周一 下午3点", "每周一下午三点"},
	"cron 0 10 * * 2":         {"每周二十点", "tues 10:00"},
	"cron 0 9 * * 0":          {"每周日9点", "礼拜天9点", "0 9 * * 7"},
	"cron 0 9 * * 0,1,5,6":    {"fri-mon 9:00", "周五到周一9点"},
	"cron 0 18 * * 1,3,5": {
		"mon,wed,fri 18:00", "mon, wed, and fri at 6pm", "mon wed fri 18:00", "Mon/Wed/Fri 18:00",
		"每周一三五 18:00", "每周一、三、五下午6点", "周一，周三和周五 18点", "每周一三五十八点",
	},
	"cron 0 9 1 * *":         {"monthly 1 9:00", "monthly on the 1st at 9am", "every month on day 1 at 9:00", "每月1号 9:00", "每个月一日九点"},
	"cron 0 9 31 * *":        {"每月三十一号9点"},
	"cron 0 * * * *":         {"hourly", "every hour", "每小时", "每个小时一次"},
	"cron */5 * * * *":       {"*/5 * * * *"},
	"cron 0 9 * * 5-6,0":     {"0 9 * * 5-7"},
	"cron 0 9 * jan mon-fri": {"0 9 * JAN MON-FRI"},
	"cron 0 9 * * sat-6,0":   {"0 9 * * sat-sun"},
	"cron 0 0 29 2 *":        {"0 0 29 2 *"},
	"cron 0,58 0,23 * * 1":   {"0,58 0,23 * * 1"},
	"cron @daily":            {"@daily", "`@DAILY`"},
	"cron @weekly":           {"@weekly"},
	"cron @midnight":         {"@midnight"},

	"every 30m0s from 2027-01-04T02:07:00Z":   {"every 30 minutes", "every 30m", "every half hour", "每30分钟", "每隔三十分钟", "每半小时一次"},
	"every 2h0m0s from 2027-01-04T02:07:00Z":  {"every 2h", "Every 2 hours", "@every 2h", "每两个小时"},
	"every 1h30m0s from 2027-01-04T02:07:00Z": {"every 90 min", "every 1h30m", "every 1 hour and 30 minutes", "每一个半小时"},
	"every 5m0s from 2027-01-04T02:07:00Z":    {"every 5 minutes"},

	"once 2027-01-04T07:00:00Z": {"15:00", "at 3pm", "today 15:00", "3pm today", "今天15点", "下午3点", "1月4日 15:00"},
	"once 2027-01-04T13:00:00Z": {"9:00 pm", "tonight at 9:00", "9:00 tonight", "今晚9点"},
	"once 2027-01-05T01:00:00Z": {
		"9:00", "tomorrow 9:00", "tomorrow morning at 9:00", "9am tomorrow", "2027-01-05 9:00", "2027-01-05T09:00", "on 2027/1/5 at 9am",
		"Jan 5 9:00", "5th January 2027, 9:00", "明天 9:00", "明早九点", "1月5日 9:00", "2027年1月5号上午9点", "一月五日九点",
	},
	"once 2027-01-06T01:00:00Z": {"后天 9:00", "the day after tomorrow at 9am"},
	"once 2028-01-03T01:00:00Z": {"1月3日 9:00"},
	"once 2027-01-04T02:27:30Z": {"in 20 minutes", "in 20m", "20 minutes from now", "20分钟后", "二十分钟以后"},
	"once 2027-01-04T02:07:35Z": {"in 5 seconds", "5秒后"},
	"once 2027-01-04T03:37:30Z": {"in 1 hour 30 minutes", "1小时30分钟后", "一个半小时后"},
	"once 2027-01-07T02:07:30Z": {"in 3 days", "三天后"},
}

func TestEachFormIsReadBeforeAnyPrompt(t *testing.T) {
	t.Parallel()
	endings := []struct{ separator, prompt string }{
		{" ", "summarise yesterday's commits"},
		{", ", "Check CI"},
		{": ", "3 things for Monday"},
		{"\n", "1. pull\n2. test"},
		{"", "总结昨天的提交（１２３）"},
		{"", "整理日志"},
		{"", "分析日志"},
		{"，", "跑测试"},
		{"。", "跑测试"},
		{"：", "每天的９点"},
	}
	for stored, ways := range readable {
		for _, words := range ways {
			for _, ending := range endings {
				text := " " + words + ending.separator + ending.prompt + "\n"
				request, err := Parse(text, monday)
				if err != nil {
					t.Errorf("%q: %v", text, err)
					continue
				}
				if request.Rule.String() != stored || request.Words != words || request.Prompt != ending.prompt {
					t.Errorf("%q is read as %q, want %s", text, request, stored)
				}
			}
		}
	}
}

func TestAPromptMayBeginLikeATime(t *testing.T) {
	for _, test := range []struct{ words, prompt string }{
		{"fridays 17:00", " weekly report"},
		{"weekdays 9:00", " daily standup notes"},
		{"15:00", " today's news"},
		{"daily 9:00", " Monday's leftovers"},
		{"daily 9:00", " in the shop repo, run the tests"},
		{"daily 9:00", " for each open PR, say who must act"},
		{"daily 9:00", " amend the notes"},
		{"daily 9:00", " what time is it"},
		{"daily 9:00", " /review"},
		{"daily 9:00", " 1. pull 2. test"},
		{"daily 9:00", " 1) pull 2) test"},
		{"in 5 minutes", " say hello"},
		{"in 5 m", " make it"},
		{"0 9 * * *", " monitor the queue"},
		{"每天9点", "review PR"},
		{"每天9点", "今天有什么会"},
		{"每天9点", "一起看看日志"},
		{"每天9点", "早报"},
		{"每天9点", "半导体新闻"},
		{"每天9点", "每个项目跑一遍测试"},
		{"每天9点", "下载报表"},
		{"每天9点", "开始构建"},
		{"每天9点", " 个人周报"},
		{"每天9点", "条目汇总"},
		{"每周五17点", "周报"},
	} {
		request, err := Parse(test.words+test.prompt, monday)
		if err != nil || request.Words != test.words || request.Prompt != strings.TrimSpace(test.prompt) {
			t.Errorf("%q: %q and %q, %v", test.words+test.prompt, request.Words, request.Prompt, err)
		}
	}
}

var refused = map[error][]string{
	ErrUnreadable: {
		"", "soon", "daily", "weekends", "tomorrow", "每月1号", "后天", "daily 9", "daily at 9", "weekly 9:00", "monthly 19:00",
		"weekdays 25:00", "daily 9:60", "daily 9:5", "daily 9:000", "daily 9:00:30", "daily 13:00 am", "daily 9:30p", "daily 9:30 p m",
		"daily 9.30", "每天25点", "每天9点5", "每天9点 30", "每天九点五", "每天9点差5分", "每天9点10个问题", "每天上午12点", "每天晚上1点", "每天9点 晚上",
		"每天九点一十分", "每天9点过五分", "每天3点下午开会", "20分钟后台", "每1小时整点", "daily 9:00 evening", "15:00 weekly", "monday 9:00 once",
		"every 2 hours during work hours",
		"friday midnight", "明天晚上12点", "每周一二十点", "next monday 9:00", "下周一 9:00", "9:00 next monday", "monday 9:00 next week",
		"monthly 32 9:00", "每月0号9点", "2027-13-01 9:00", "1/5 9:00", "9:00 1/5", "9:00 monday.com",
		"daily 9:00 and 18:00", "daily 9:00, 18:00", "daily 9:00-18:00", "daily 9am to 5pm", "每天9点和18点", "每天9点、下午3点", "每天9点到18点",
		"daily 9:00 except sunday", "daily 9:00 mon-fri", "daily 9:00 until friday", "daily 9:00 for 3 days", "daily 9:00 for a week",
		"monday 9:00 and friday", "monday 9:00 every other week", "tomorrow 9:00 every day", "每天9点 除了周末", "每天9点 明天开始",
		"daily 9:00 UTC", "daily 9am PST", "daily 9:00 (CET)", "daily 9:00 +08:00", "daily 9:00 utc+8", "daily 9:00 Asia/Tokyo",
		"daily 9:00 Beijing time", "daily 9:00 Lisbon time", "daily 9:00 in UTC", "2027-01-05T09:00Z", "每天9点北京时间", "每天9点（美东时间）",
		"every 30 minutes on weekdays", "every 2h from 9:00", "hourly at :15", "every 2 days at 9:00", "every 2 weeks", "every 2 months",
		"每小时的第15分钟", "每小时30分", "每30分钟 工作日", "in 1.5 hours", "in an hour and a half", "in 1 hour 30", "in 99999 days", "in 2 days at 9:00",
		"0 9 * *", "0 0 9 * * *", "0 0 9 * * mon", "0 0 9 ? * 1-5", "0 9 * * * 2027", "`0 0 9 * * *`", "0 9 * * 8", "60 9 * * *", "0 9 * * 1#2",
		"0 9 * * 5L", "*/90 * * * *", "*/0 * * * *", "TZ=UTC 0 9 * * *", "CRON_TZ=Asia/Tokyo 0 9 * * *", "0 9 * * * TZ=UTC", "@reboot", "9点 明天的会议", "每天9点里斯本时间",
	},
	ErrPast:  {"today 9:00", "今天10:07", "1月4日 9:00", "2026-12-31 9:00", "in 0 seconds"},
	ErrNever: {"0 0 30 2 *", "0 9 31 4,6 *", "2027-02-29 9:00", "4月31日 9:00"},
	ErrTooFrequent: {
		"every minute", "every 4 minutes", "every 30 seconds", "every 0m", "每分钟", "每2分钟", "@every 1s",
		"* * * * *", "*/7 * * * *", "0,1 9 1 1 *", "0,58 9,10 * * *", "0,58 0,23 * * 1,2", "0,58 0,23 28,29 2 *",
	},
}

func TestWhatIsNotClearlyAScheduleIsRefused(t *testing.T) {
	for want, texts := range refused {
		for _, words := range texts {
			for _, prompt := range []string{" run the tests", " 跑测试"} {
				request, err := Parse(words+prompt, monday)
				if !errors.Is(err, want) {
					t.Errorf("%q: %q and %v, want %v", words+prompt, request.Words, err, want)
				}
			}
		}
	}
}

func TestATimeAloneLacksItsPrompt(t *testing.T) {
	for _, ways := range readable {
		for _, words := range ways {
			for _, ending := range []string{"", " ：\u00a0"} {
				if _, err := Parse(words+ending, monday); !errors.Is(err, ErrNoPrompt) {
					t.Errorf("%q: %v", words+ending, err)
				}
			}
		}
	}
}

func TestEachStoredFormIsReadBack(t *testing.T) {
	for stored := range readable {
		rule, err := ParseRule(stored)
		if err != nil {
			t.Fatal(err)
		}
		if rule.String() != stored || rule.Repeats() == strings.HasPrefix(stored, "once") {
			t.Errorf("%s is read as %s, which repeats: %t", stored, rule, rule.Repeats())
		}
	}
	for _, damaged := range []string{"", "once", "once soon", "cron", "cron TZ=UTC", "cron @every 1s", "every 1h", "every 0s from 2027-01-04T02:07:00Z"} {
		if rule, err := ParseRule(damaged); err == nil {
			t.Errorf("%q is read as %s", damaged, rule)
		}
	}
}
