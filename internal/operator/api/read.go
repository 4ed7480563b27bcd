package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/request"
)

func readWait(r *http.Request) (time.Duration, error) {
	if !r.URL.Query().Has("wait") {
		return 0, nil
	}
	const most = int(longestWait / time.Second)
	seconds, err := strconv.Atoi(r.URL.Query().Get("wait"))
	if err != nil || seconds < 0 || seconds > most {
		return 0, request.Refuse(request.Malformed, "wait is a number of seconds, from 0 to %d, as in ?wait=600", most)
	}
	return time.Duration(seconds) * time.Second, nil
}

func readMessage(w http.ResponseWriter, r *http.Request) (NewMessage, error) {
	connection := http.NewResponseController(w)
	_ = connection.SetReadDeadline(time.Now().Add(transferTimeout)) // if this fails, so does the read
	limited := http.MaxBytesReader(w, r.Body, maxBodyKB<<10)
	body, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return NewMessage{}, request.Refuse(request.TooLarge, "the body has more than %d KB: shorten the text", maxBodyKB)
	}
	if err != nil {
		return NewMessage{}, request.Refuse(request.Malformed, "the body did not arrive whole: send it again")
	}
	_ = connection.SetReadDeadline(time.Time{}) // or it would end a longer wait
	return decodeMessage(body)
}

func decodeMessage(body []byte) (message NewMessage, err error) {
	const example, longestProblem = `{"chat": "oc_…", "text": "…"}`, 200
	if !utf8.Valid(body) {
		return message, request.Refuse(request.Malformed, "the body is not UTF-8: convert it, as with iconv")
	}
	if !json.Valid(body) {
		return message, request.Refuse(request.Malformed, "the body is not JSON: send one object, such as %s", example)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&message); err != nil {
		const advice = "%s: send an object whose text, chat, project and conversation are strings, such as %s"
		return message, request.Refuse(request.Malformed, advice, chat.Clip(err.Error(), longestProblem), example)
	}
	return message, nil
}
