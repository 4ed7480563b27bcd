package larksim

import (
	"io"
	"maps"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// request is a REST request whose body has been read.
type request struct {
	http *http.Request
	body []byte
}

func (r request) query(name string) string  { return r.http.URL.Query().Get(name) }
func (r request) messageID() chat.MessageID { return chat.MessageID(r.http.PathValue("id")) }

// response is the answer to a REST request: a file, or else JSON.
type response struct {
	status int // 200 if zero
	code   int
	msg    string
	wait   time.Duration
	fields object // the JSON fields beside code and msg
	file   *File
}

// handler serves one endpoint, under the lock.
type handler func(request) response

func success(data object) response { return response{msg: "success", fields: object{"data": data}} }

func refuse(code int, msg string) response {
	return response{status: http.StatusBadRequest, code: code, msg: msg}
}

func (resp response) refused() bool { return resp.code != 0 }

func (resp response) write(w http.ResponseWriter) {
	if resp.wait > 0 {
		w.Header().Set("x-ogw-ratelimit-reset", strconv.Itoa(int(math.Ceil(resp.wait.Seconds()))))
	}
	switch {
	case resp.file != nil:
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(resp.file.Data) // The caller may stop reading.
	case resp.status != http.StatusOK && resp.code == 0:
		http.Error(w, http.StatusText(resp.status), resp.status)
	default:
		body := object{"code": resp.code, "msg": resp.msg}
		maps.Copy(body, resp.fields)
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.WriteHeader(resp.status)
		_, _ = io.WriteString(w, encode(body))
	}
}
