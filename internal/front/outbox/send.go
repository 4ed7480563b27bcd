package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/store"
)

const (
	// uuidLife is how long a uuid is trusted. Lark remembers it for an hour.
	uuidLife = 50 * time.Minute
	// clockSkew is how far Lark's clock may be from ours.
	clockSkew = 10 * time.Minute
)

// send delivers the parts that are left, and reports false if ctx ends first.
func (j *job) send(ctx context.Context) bool {
	j.To.ReplyTo = cmp.Or(j.To.ReplyTo, j.To.Root) // else it would leave its thread
	parts := j.box.renderer.Parts(j.Reply)
	spooled := j.Reply.File.Path
	for j.Progress.Part < len(parts) {
		part := parts[j.Progress.Part]
		sent, refusal, decided := j.sendPart(ctx, part)
		switch {
		case !decided:
			return false
		case refusal == nil:
			j.Progress = accepted(j.Progress, part, sent)
		default:
			j.Progress = refused(j.Progress, parts, j.To, refusal)
		}
		j.doubt = time.Time{}
		// The last part is committed with the finish, unless a file has to be removed between the two.
		if (j.Progress.Part < len(parts) || spooled != "") && !j.commit(ctx, (*store.Tx).SavePost) {
			return false
		}
	}
	if spooled != "" {
		if err := os.Remove(spooled); err != nil && !errors.Is(err, fs.ErrNotExist) {
			j.log().Warn("the copy of a sent file is left behind", zap.Error(err))
		}
	}
	return true
}

// sendPart sends a part in its present form.
func (j *job) sendPart(ctx context.Context, part render.Part) (sent lark.Sent, refusal *lark.Error, decided bool) {
	m := part.In(formOf(j.Progress, part), j.Progress.Masked)
	to := cmp.Or(j.Progress.Detour, j.To)
	uuid := fmt.Sprintf("%s-%d-%d", j.Seed, j.Progress.Part, j.Progress.Refusals)
	refusal, decided = j.persist(ctx, func() (err error) {
		if !j.doubt.IsZero() && j.box.now().Sub(j.doubt) > uuidLife {
			if sent, err = j.readBack(ctx, to, m.Body); err != nil || sent.ID != "" {
				return err
			}
		}
		if m.Upload != nil {
			body, err := j.upload(ctx, *m.Upload, m.Body.Type == chat.BodyImage)
			if err != nil {
				return err
			}
			m = render.Message{Body: body}
		}
		return j.box.paceOf(to.Chat).keep(ctx, func() error {
			return j.risk(func() (err error) {
				sent, err = j.box.client.Send(ctx, to, m.Body, uuid)
				return err
			})
		})
	})
	if refusal != nil && !j.doubt.IsZero() {
		// The next form has a new uuid, and this refusal says nothing of the try before it.
		_, decided = j.persist(ctx, func() (err error) {
			sent, err = j.readBack(ctx, to, m.Body)
			return err
		})
		if sent.ID != "" {
			refusal = nil
		}
	}
	return sent, refusal, decided
}

// readBack ends the doubt: it returns the message that shows body and that no
// other part has made, if there is one.
func (j *job) readBack(ctx context.Context, to chat.Target, body chat.Body) (lark.Sent, error) {
	posted, err := j.box.client.ReadBack(ctx, to, j.doubt.Add(-clockSkew))
	if err != nil {
		if !hopeless(classify(err)) {
			return lark.Sent{}, err
		}
		j.log().Warn("cannot read the thread back, so a reply may arrive twice", zap.Error(err))
	}
	taken, err := j.box.store.SentSince(j.doubt.Add(-2 * clockSkew))
	if err != nil {
		return lark.Sent{}, err
	}
	j.doubt = time.Time{}
	for _, p := range posted {
		if !taken[p.ID] && render.Same(body, p.Body) {
			return p.Sent, nil
		}
	}
	return lark.Sent{}, nil
}

func (j *job) upload(ctx context.Context, u render.Upload, image bool) (body chat.Body, err error) {
	if u.Path == "" {
		body, err = j.box.client.Upload(ctx, u.Name, image, strings.NewReader(u.Text))
	} else {
		body, err = j.uploadFile(ctx, u, image)
	}
	if err != nil && lacksScope(classify(err)) {
		err = &lark.Error{Class: lark.Refused, Code: classify(err).Code}
	}
	return body, err
}

func (j *job) uploadFile(ctx context.Context, u render.Upload, image bool) (chat.Body, error) {
	file, err := os.Open(u.Path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return chat.Body{}, &lark.Error{Class: lark.Refused}
	}
	if err != nil {
		return chat.Body{}, err
	}
	defer file.Close() //nolint:errcheck // only read
	return j.box.client.Upload(ctx, u.Name, image, file)
}
