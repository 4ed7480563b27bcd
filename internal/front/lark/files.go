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

const megabyte = 1 << 20

// Lark's limits on uploads.
const (
	maxImageSize = 10 * megabyte
	maxFileSize  = 30 * megabyte
)

type uploadResponse struct {
	Data struct {
		ImageKey string `json:"image_key"`
		FileKey  string `json:"file_key"`
	} `json:"data"`
}

// Upload stores an image or a file at Lark, and returns the body that shows it.
// One that is too big, or cannot be read, is Refused without a call.
func (c *Client) Upload(ctx context.Context, name string, image bool, r io.Reader) (chat.Body, error) {
	kind := chat.BodyFile
	limit := int64(maxFileSize)
	fields := map[string]string{"file_type": "stream", "file_name": name}
	if image {
		kind = chat.BodyImage
		limit = maxImageSize
		fields = map[string]string{"image_type": "message"}
	}

	var body bytes.Buffer // Writing to a Buffer cannot fail, so the form's errors are ignored.
	form := multipart.NewWriter(&body)
	for field, value := range fields {
		_ = form.WriteField(field, value)
	}
	part, _ := form.CreateFormFile(string(kind), string(kind))
	size, err := io.Copy(part, io.LimitReader(r, limit+1))
	if err != nil {
		return chat.Body{}, &Error{Class: Refused, Msg: "read the file to upload: " + err.Error(), cause: err}
	}
	if size > limit {
		msg := fmt.Sprintf("an uploaded %s may have %d MB at most", kind, limit/megabyte)
		return chat.Body{}, errorForCode(codeUploadTooBig, msg)
	}
	_ = form.Close()

	var response uploadResponse
	err = c.call(ctx, request{
		api:         "upload",
		method:      http.MethodPost,
		path:        "/open-apis/im/v1/" + string(kind) + "s",
		body:        body.Bytes(),
		contentType: form.FormDataContentType(),
		timeout:     transferTimeout,
		response:    &response,
	})
	if err != nil {
		return chat.Body{}, err
	}
	content := encode(fileContent{Key: response.Data.FileKey})
	if image {
		content = encode(imageContent{Key: response.Data.ImageKey})
	}
	return chat.Body{Type: kind, Content: string(content)}, nil
}

// Download streams an attachment to w. Past limit bytes it stops with ErrTooBig.
// After any error, w may hold a part of the file.
func (c *Client) Download(ctx context.Context, a chat.Attachment, w io.Writer, limit int64) error {
	kind := chat.BodyFile
	if a.Image {
		kind = chat.BodyImage
	}
	err := c.call(ctx, request{
		api:      "download",
		method:   http.MethodGet,
		path:     messagePath(a.Message) + "/resources/" + url.PathEscape(a.Key),
		query:    url.Values{"type": {string(kind)}},
		timeout:  transferTimeout,
		download: func(resp *http.Response) error { return copyAtMost(w, resp, limit) },
	})
	if codeOf(err) == codeDownloadTooBig {
		return ErrTooBig
	}
	return err
}

// copyAtMost writes the body of resp to w. It returns ErrTooBig if that has more than limit bytes.
func copyAtMost(w io.Writer, resp *http.Response, limit int64) error {
	if resp.ContentLength > limit {
		return ErrTooBig
	}
	body := networkReader{body: resp.Body}
	if _, err := io.Copy(w, io.LimitReader(body, limit)); err != nil {
		return err
	}
	excess, err := io.Copy(io.Discard, io.LimitReader(body, 1))
	if excess > 0 {
		return ErrTooBig
	}
	return err
}

// networkReader turns the errors of reading a response into an *Error. The caller can then
// tell a broken connection, which is worth another try, from a full disk.
type networkReader struct{ body io.Reader }

func (r networkReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	if err != nil && err != io.EOF {
		return n, networkError(err)
	}
	return n, err
}
