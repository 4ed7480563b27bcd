package usagelimit

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/transcript"
)

// relayed is how Claude Code words a gateway's 429, with a key and with a subscription.
var relayed = []string{
	"API Error: Request rejected (429) · ",
	"API Error: Server is temporarily limiting requests (not your usage limit) · ",
}

// morning is 09:00 in Shanghai.
var morning = time.Date(2026, 12, 26, 1, 0, 0, 0, time.UTC)

// gatewayTexts maps a gateway's words to the reset in UTC, or "unknown", or "throttle".
var gatewayTexts = map[string]string{
	"五小时额度已用完，将在 2026-12-26 11:38:55 重置。":                  "12-26 03:38:55",
	"已达到 5 小时的使用上限。您的限额将在 `2026-12-26 11:38:55` 重置。":       "12-26 03:38:55",
	"[1310][您已达到每周/每月使用上限，您的限额将在 2027-01-02 23:32:09 重置。]": "01-02 15:32:09",
	"本周配额已耗尽，将于2026年12月28日 08:00恢复":                        "12-28 00:00:00",
	"额度不足，重置时间：2026/12/27 0:00":                            "12-26 16:00:00",
	"今日用量已达上限，明天10点重置":                                     "12-27 02:00:00",
	"额度已用完，12月26日下午3点30分自动恢复":                              "12-26 07:30:00",
	"额度已用完，将在 2026-12-26 11:00 (UTC) 重置":                   "12-26 11:00:00",
	"额度已用完，晚上12点重置":                                        "12-26 16:00:00",
	"额度已用完，12月27日晚上12点重置":                                  "12-27 16:00:00",
	"额度已用完，将于 24:00 重置":                                    "12-26 16:00:00",
	"额度已用完，凌晨12点重置":                                        "12-26 16:00:00",
	"额度已用完，2小时30分钟后重置":                                     "12-26 03:30:00",
	"額度已用盡，將於 12:00 恢復":                                    "12-26 04:00:00",
	"余额不足或无可用资源包，请充值。":                                     "unknown",
	"额度已用完，将在 2026-12-25 11:38:55 重置。":                     "unknown",
	"额度已用完，将在 2026-13-45 11:38:55 重置。":                     "unknown",
	"额度已用完，1.5小时后重置":                                       "unknown",
	"请求于 2026-12-26 09:30:00 被拒绝：额度已用完":                    "unknown",

	"Usage limit reached for 5 hour. Your limit will reset at 2026-12-26 11:38:55":             "12-26 03:38:55",
	"Weekly limit reached. Your limit will reset at 2026-12-28 00:00:00":                       "12-27 16:00:00",
	"You have exceeded the 5-hour usage quota. It will reset at 2026-12-26 11:38:55 +0900 JST": "12-26 02:38:55",
	"usage limit exceeded, resets at 2026-12-26T05:00:00.000Z (2056)":                          "12-26 05:00:00",
	`{"code":"QUOTA_EXHAUSTED","reset_at":"2026-12-26T15:00:00+08:00"}`:                        "12-26 07:00:00",
	"Daily quota exhausted. Access resets at 10:57 PM GMT-3.":                                  "12-26 01:57:00",
	"Your quota will reset after 26h39m41s.":                                                   "12-27 03:39:41",
	"Daily limit exceeded, try again in 2 hours and 5 minutes":                                 "12-26 03:05:00",
	"Quota exceeded, resets in 2 months":                                                       "unknown",
	"Quota exceeded, resets at 11:00 CST":                                                      "unknown",
	"You exceeded your current quota, please check your plan and billing details.":             "unknown",
	"Budget has been exceeded! Current cost: 10.2":                                             "unknown",

	"":                                      "throttle",
	"Rate limit exceeded, try again in 20s": "throttle",
	"Number of requests has exceeded your rate limit":          "throttle",
	"Quota exceeded for online_prediction_requests_per_minute": "throttle",
	"You have reached your TPM limit":                          "throttle",
	"您的账户已达到速率限制，请您控制请求频率":                                     "throttle",
	"并发数已超过套餐限额，请稍后重试":                                         "throttle",
	"当前分组上游负载已饱和，请稍后再试":                                        "throttle",
}

func TestAGatewaysQuotaIsALimitInItsOwnWords(t *testing.T) {
	for words, want := range gatewayTexts {
		for _, prefix := range relayed {
			limit, isLimit := Parse(throttled, prefix+words, morning, shanghai)
			got := limit.ResetsAt.Format("01-02 15:04:05")
			if !isLimit {
				got = "throttle"
			} else if limit.ResetsAt.IsZero() {
				got = "unknown"
			}
			if got != want || isLimit && limit.Kind != agent.LimitOther {
				t.Errorf("%q: got %s of the kind %q, want %s", prefix+words, got, limit.Kind, want)
			}
		}
		if _, isLimit := Parse(transcript.Failure{}, words, morning, shanghai); isLimit {
			t.Errorf("an answer that quotes %q counts as a limit", words)
		}
	}
}

func TestBeijingTimeIsNotTheHostsTime(t *testing.T) {
	for _, words := range []string{"额度已用完，将于北京时间 12:00 重置", "额度已用完，将于 12:00（北京时间）重置"} {
		limit, _ := Parse(throttled, words, morning, time.UTC)
		if want := morning.Add(3 * time.Hour); !limit.ResetsAt.Equal(want) {
			t.Errorf("%q: got %v, want %v", words, limit.ResetsAt, want)
		}
	}
}

func TestAQuotaWithAnotherStatusIsALimitOnlyIfItResets(t *testing.T) {
	forbidden := transcript.Failure{Code: transcript.CodePermission}
	for words, want := range map[string]bool{
		"API Error: 403 额度已用完，将在 2026-12-26 11:38:55 重置": true,
		"API Error: 403 用户额度不足":                          false,
		"API Error: 403 Locked, try again at 11:00":      false,
	} {
		if _, got := Parse(forbidden, words, morning, shanghai); got != want {
			t.Errorf("%q: got %t", words, got)
		}
	}
}
