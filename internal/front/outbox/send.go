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
	// clockSkew allows for our clock having been set since a post was sent.
	clockSkew = 10 * time.Minute
	// probeAfter is how long a post is parked on a code that we do not know before its content is suspected.
	probeAfter = 10 * time.Minute
)

// send delivers the parts of a new message that are left. It fails only if ctx ends first.
func (j *job) send(ctx context.Context) error {
	post := &j.post
	post.To.ReplyTo = cmp.Or(post.To.ReplyTo, post.To.Root) // A message stays in a thread only by replying to something.
	parts := j.outbox.renderer.Parts(post.Reply)
	hasFile := post.Reply.File.Path != ""
	for post.Progress.Part < len(parts) {
		part := parts[post.Progress.Part]
		sent, refusal, err := j.sendPart(ctx, part)
		if err != nil {
			return err
		}
		if refusal == nil {
			post.Progress = afterAccepted(post.Progress, part, sent)
		} else {
			post.Progress = afterRefused(post.Progress, parts, post.To, refusal)
		}
		j.unknownSince = time.Time{}

		// The last part is committed when the post is finished, which saves a commit. That is too late
		// for a post with a file, whose copy may be removed only once the store knows that it was sent.
		partsAreLeft := post.Progress.Part < len(parts)
		if partsAreLeft || hasFile {
			if err := j.commit(ctx, store.OutboxTx.Save); err != nil {
				return err
			}
		}
	}
	j.removeFileCopy()
	return nil
}

// removeFileCopy removes the copy of the post's file that was kept for sending, if the post has a file.
func (j *job) removeFileCopy() {
	path := j.post.Reply.File.Path
	if path == "" {
		return
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		j.log().Warn("the copy of a sent file is left behind", zap.Error(err))
	}
}

// sendPart sends a part in its current form, until Lark accepts or refuses it. It fails only if ctx ends first.
func (j *job) sendPart(ctx context.Context, part render.Part) (sent lark.Sent, refusal *lark.Error, err error) {
	progress := j.post.Progress
	partKey := fmt.Sprintf("%s-%d", j.post.Seed, progress.Part)
	message := part.Marked(partKey).In(currentForm(progress, part), progress.Masked)
	to := cmp.Or(progress.Detour, j.post.To)
	uuid := fmt.Sprintf("%s-%d", partKey, progress.Refusals)

	try := func() (err error) {
		if j.uuidMayHaveExpired() {
			sent, err = j.readBack(ctx, to, message.Body)
			if err != nil || sent.ID != "" {
				return err
			}
		}
		if message.Upload != nil {
			body, err := j.upload(ctx, *message.Upload, message.Body.Type == chat.BodyImage)
			if err != nil {
				return err
			}
			message = render.Message{Body: body} // A retry does not upload again.
		}
		sent, err = j.sendOnce(ctx, to, message.Body, uuid)
		return err
	}
	refusal, err = j.retryUntilAnswered(ctx, func() error { return j.blameContent(ctx, to, try()) })
	if refusal == nil || !j.outcomeUnknown() {
		return sent, refusal, err
	}

	// Lark refused the last try, but an earlier one may have arrived. The next form gets
	// a new uuid, so Lark would not notice that it is a duplicate.
	_, err = j.retryUntilAnswered(ctx, func() (err error) {
		sent, err = j.readBack(ctx, to, message.Body)
		return err
	})
	if sent.ID != "" {
		return sent, nil, err
	}
	return sent, refusal, err
}

// blameContent finds out whether a lasting refusal that we do not know is about the post's content, which no operator
// can mend. It is if Lark takes a short text at the same place. The refusal then leads to a simpler form, and frees the thread.
func (j *job) blameContent(ctx context.Context, to chat.Target, err error) error {
	if !j.isLastingUnfamiliar(err) {
		return err
	}
	failure := asLarkError(err)
	probeErr := j.outbox.limiterOf(to.Chat).do(ctx, func() error {
		_, err := j.outbox.client.Send(ctx, to, j.outbox.renderer.Probe(failure.Code), j.post.Seed+"-probe")
		return err
	})
	if probeErr != nil {
		return err
	}
	return &lark.Error{Class: lark.Refused, Code: failure.Code}
}

// uuidMayHaveExpired reports whether sending again could duplicate a message that arrived long ago.
func (j *job) uuidMayHaveExpired() bool {
	return j.outcomeUnknown() && j.outbox.now().Sub(j.unknownSince) > uuidLife
}

// sendOnce makes one call, within the chat's rate limit.
func (j *job) sendOnce(ctx context.Context, to chat.Target, body chat.Body, uuid string) (lark.Sent, error) {
	var sent lark.Sent
	err := j.outbox.limiterOf(to.Chat).do(ctx, func() (err error) {
		start := j.outbox.now()
		sent, err = j.outbox.client.Send(ctx, to, body, uuid)
		j.recordOutcome(start, err)
		return err
	})
	return sent, err
}

// readBack finds out whether a send with an unknown outcome has arrived. It returns the message at the
// target that shows body and is not known to be another part's, or the zero Sent if there is none.
func (j *job) readBack(ctx context.Context, to chat.Target, body chat.Body) (lark.Sent, error) {
	var posted []lark.Posted
	since, err := j.outbox.client.ByLarksClock(ctx, j.unknownSince.Add(-clockSkew))
	if err == nil {
		posted, err = j.outbox.client.ReadBack(ctx, to, since)
	}
	if err != nil {
		if worthRetrying(asLarkError(err)) {
			return lark.Sent{}, err
		}
		j.log().Warn("cannot read the thread back, so a reply may arrive twice", zap.Error(err))
		return lark.Sent{}, nil // The outcome stays unknown, so if the send fails too, the next try reads back again.
	}
	// The list starts one clockSkew early by Lark's clock, which can be two by ours.
	known, err := j.outbox.store.SentSince(j.unknownSince.Add(-2 * clockSkew))
	if err != nil {
		return lark.Sent{}, err
	}
	j.unknownSince = time.Time{}
	for _, candidate := range posted {
		if !known[candidate.ID] && render.Same(body, candidate.Body) {
			return candidate.Sent, nil
		}
	}
	return lark.Sent{}, nil
}

// upload returns the body that shows u. A missing scope counts as a refusal, so that it does not park the thread.
func (j *job) upload(ctx context.Context, u render.Upload, image bool) (body chat.Body, err error) {
	if u.Path == "" {
		body, err = j.outbox.client.Upload(ctx, u.Name, image, strings.NewReader(u.Text))
	} else {
		body, err = j.uploadFile(ctx, u, image)
	}
	if err != nil && asLarkError(err).LacksScope() {
		return chat.Body{}, &lark.Error{Class: lark.Refused, Code: asLarkError(err).Code}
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
	defer file.Close()
	return j.outbox.client.Upload(ctx, u.Name, image, file)
}
