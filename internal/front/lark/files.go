package lark

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/botmux/botmux/internal/chat"
)

// Lark's limits on uploads.
const (
	maxImage = 10 << 20
	maxFile  = 30 << 20
)

// Upload stores an image or a file at Lark, and returns the body that shows it.
// One that is too big, or cannot be read, is Refused without a call.
func (c *Client) Upload(ctx context.Context, name string, image bool, r io.Reader) (chat.Body, error) {
	kind, limit, fields := chat.BodyFile, int64(maxFile), map[string]string{"file_type": "stream", "file_name": name}
	if image {
		kind, limit, fields = chat.BodyImage, maxImage, map[string]string{"image_type": "message"}
	}
	var body bytes.Buffer // writing to it cannot fail
	form := multipart.NewWriter(&body)
	for field, value := range fields {
		_ = form.WriteField(field, value)
	}
	part, _ := form.CreateFormFile(string(kind), string(kind))
	switch size, err := io.Copy(part, io.LimitReader(r, limit+1)); {
	case err != nil:
		return chat.Body{}, &Error{Class: Refused, Msg: "read the file to upload: " + err.Error(), cause: err}
	case size > limit:
		return chat.Body{}, refusal(codeUploadTooBig, fmt.Sprintf("an uploaded %s may have %d MB at most", kind, limit>>20))
	}
	_ = form.Close()

	answer, err := c.call(ctx, request{
		api: "upload", method: http.MethodPost, path: "/open-apis/im/v1/" + string(kind) + "s",
		body: body.Bytes(), contentType: form.FormDataContentType(), timeout: transferTimeout,
	})
	if err != nil {
		return chat.Body{}, err
	}
	key := string(kind) + "_key"
	return chat.Body{Type: kind, Content: string(encode(map[string]string{key: answer.Get("data." + key).Str}))}, nil
}

// Download streams an attachment to w. Past limit bytes it stops with ErrTooBig.
// After any error, w may hold a part of the file.
func (c *Client) Download(ctx context.Context, a chat.Attachment, w io.Writer, limit int64) error {
	kind := chat.BodyFile
	if a.Image {
		kind = chat.BodyImage
	}
	_, err := c.call(ctx, request{
		api: "download", method: http.MethodGet, path: messagePath(a.Message) + "/resources/" + url.PathEscape(a.Key),
		query: url.Values{"type": {string(kind)}}, timeout: transferTimeout,
		download: func(resp *http.Response) error {
			if resp.ContentLength > limit {
				return ErrTooBig
			}
			body := networkReader{resp.Body}
			if _, err := io.Copy(w, io.LimitReader(body, limit)); err != nil {
				return err
			}
			more, err := io.Copy(io.Discard, io.LimitReader(body, 1))
			if more > 0 {
				return ErrTooBig
			}
			return err
		},
	})
	if codeOf(err) == codeDownloadTooBig {
		return ErrTooBig
	}
	return err
}

// networkReader tells a broken connection, which is worth another try, from a full disk.
type networkReader struct{ io.Reader }

func (r networkReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF {
		return n, unanswered(err)
	}
	return n, err
}
