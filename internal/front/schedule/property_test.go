package schedule

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEveryWayToSayATimeOfDayMeansThatTime(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 500 {
		weekday, hour, minute := random.IntN(7), random.IntN(24), random.IntN(60)
		name := time.Weekday(weekday).String()
		chineseName := string([]rune("日一二三四五六")[weekday])
		clock := time.Date(2027, 1, 1, hour, minute, 0, 0, time.UTC)
		part := []string{"凌晨", "上午", "下午", "晚上"}[hour/6]
		space := pick(" ", "  ", "\u00a0", "\u3000", "\t")

		english := pick("", "every ", "on ") + pick(name, name[:3], name+"s", strings.ToUpper(name)) + space + pick("", "at ") +
			clock.Format(pick("15:04", "3:04pm", "3:04 PM", "15：04"))
		chinese := pick("每周", "周", "每个星期") + chineseName + pick("", space) + pick(
			clock.Format("15:04"),
			part+clock.Format("3点04"),
			part+inNumerals((hour+11)%12+1)+"点"+inNumerals(minute)+"分",
			space+inNumerals(hour)+"点"+inNumerals(minute)+"分",
		)
		want := fmt.Sprintf("cron %d %d * * %d", minute, hour, weekday)
		for _, words := range []string{english, chinese} {
			if got := mustParse(t, words, monday).String(); got != want {
				t.Fatalf("%q is read as %s, want %s", words, got, want)
			}
		}
	}
}

func inNumerals(n int) string {
	digits := strings.Split("零一二三四五六七八九", "")
	if n < 10 {
		return digits[n]
	}
	return strings.TrimPrefix(digits[n/10], "一") + "十" + strings.TrimPrefix(digits[n%10], "零")
}

func FuzzParse(f *testing.F) {
	for _, ways := range readable {
		f.Add(ways[0] + " run the tests")
		f.Add(ways[len(ways)-1] + "，跑测试")
	}
	for _, texts := range refused {
		f.Add(texts[0] + " run the tests")
	}
	now := monday.UTC()
	f.Fuzz(func(t *testing.T, text string) {
		request, err := Parse(text, now)
		if err != nil {
			known := []error{ErrUnreadable, ErrNoPrompt, ErrPast, ErrNever, ErrTooFrequent}
			if !slices.ContainsFunc(known, func(one error) bool { return errors.Is(err, one) }) {
				t.Fatal(err)
			}
			return
		}

		rest, hasWords := strings.CutPrefix(strings.TrimFunc(text, isBlank), request.Words)
		dropped, hasPrompt := strings.CutSuffix(rest, request.Prompt)
		if !hasWords || !hasPrompt || request.Prompt == "" || strings.Trim(fold(dropped), " \n,:;、。.") != "" {
			t.Fatalf("it is cut into %q and %q", request.Words, request.Prompt)
		}
		stored, err := ParseRule(request.Rule.String())
		if err != nil {
			t.Fatal(err)
		}
		first := stored.Next(now)
		if !first.After(now) || !first.Equal(request.Rule.Next(now)) {
			t.Fatalf("%s first runs at %s", stored, first)
		}
		second := stored.Next(first)
		if stored.Repeats() == second.IsZero() || stored.Repeats() && second.Sub(first) < MinInterval {
			t.Fatalf("%s runs at %s and %s", stored, first, second)
		}
	})
}
