package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"gocloud.dev/blob"

	"github.com/turnstead/turnstead/internal/platform/panics"
	"github.com/turnstead/turnstead/services/checkpointd/internal/admission"
)

// s3Writer uploads one object: with a single request if it fits one part, and otherwise part by part.
//
// Its caller has counted the memory of the part that is being filled. A full part goes in the
// background if the call can borrow the memory for it, and otherwise before Write returns. The SDK's
// own uploader is not used, since it fixes its number of buffers at the start, and keeps them on the heap.
type s3Writer struct {
	ctx    context.Context
	cancel context.CancelFunc
	client *s3.Client
	// object has the name and the settings of the object, and no body.
	object s3.PutObjectInput
	// mayWrite is called before the first request.
	mayWrite func() error
	// begin starts the upload in parts, once. It sets uploadID, which is nil again when the upload has ended.
	begin    func() error
	uploadID *string

	filling *part
	sent    []*sentPart
	// failure is the first error of any part.
	failure atomic.Pointer[error]
}

// sentPart is a part that is on its way, or has arrived.
type sentPart struct {
	done    chan struct{}
	receipt types.CompletedPart
}

func (b s3Bucket) create(ctx context.Context, key string, mayWrite func() error) (objectWriter, error) {
	object, err := b.describe(ctx, key)
	if err != nil {
		return nil, err
	}
	w := &s3Writer{client: b.client, object: object, mayWrite: mayWrite, filling: new(part)}
	w.ctx, w.cancel = context.WithCancel(ctx)
	w.begin = sync.OnceValue(w.createUpload)
	return w, nil
}

// describe asks the bucket how it would write a key, and stops it before it sends anything.
// So the name is escaped just as it is for reads, and the URL's encryption applies.
func (b s3Bucket) describe(ctx context.Context, key string) (s3.PutObjectInput, error) {
	var input *transfermanager.UploadObjectInput
	_, err := b.bucket.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: contentType,
		BeforeWrite: func(as func(any) bool) error {
			as(&input)
			return errors.New("the store does not say how it writes an object")
		},
	})
	if input == nil {
		return s3.PutObjectInput{}, err
	}
	object := s3.PutObjectInput{
		Bucket: input.Bucket, Key: input.Key, ContentType: input.ContentType,
		ServerSideEncryption: types.ServerSideEncryption(input.ServerSideEncryption), SSEKMSKeyId: input.SSEKMSKeyID,
	}
	if b.client.Options().RequestChecksumCalculation != aws.RequestChecksumCalculationWhenRequired {
		object.ChecksumAlgorithm = types.ChecksumAlgorithmCrc32
	}
	return object, nil
}

func (w *s3Writer) Write(b []byte) (int, error) {
	written := 0
	for written < len(b) && w.err() == nil {
		if w.filling.size == partBytes {
			w.send(w.borrow())
			continue
		}
		written += w.filling.add(b[written:])
	}
	return written, w.err()
}

func (w *s3Writer) err() error {
	if failure := w.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// borrow waits for the writer's own parts, oldest first, until it gets the memory for one more.
// It returns nil if there is none even when all of them have arrived.
func (w *s3Writer) borrow() *admission.Loan {
	spare := admission.SpareOf(w.ctx)
	for _, earlier := range w.sent {
		if loan := spare.Borrow(partBytes); loan != nil {
			return loan
		}
		<-earlier.done
	}
	return spare.Borrow(partBytes)
}

// send uploads the part that has been filled. Without a loan, it returns only when that is over.
func (w *s3Writer) send(loan *admission.Loan) {
	content := w.filling
	w.filling = new(part)
	sent := &sentPart{done: make(chan struct{})}
	w.sent = append(w.sent, sent)
	sent.receipt.PartNumber = new(int32(len(w.sent)))
	upload := func() {
		defer close(sent.done)
		defer loan.Release()
		if err := panics.Catch(func() error { return w.uploadPart(content, &sent.receipt) }); err != nil {
			w.failure.CompareAndSwap(nil, &err)
		}
	}
	if loan == nil {
		upload()
		return
	}
	go upload()
}

func (w *s3Writer) createUpload() error {
	if err := w.mayWrite(); err != nil {
		return err
	}
	o := w.object
	created, err := w.client.CreateMultipartUpload(w.ctx, &s3.CreateMultipartUploadInput{
		Bucket: o.Bucket, Key: o.Key, ContentType: o.ContentType, ChecksumAlgorithm: o.ChecksumAlgorithm,
		ServerSideEncryption: o.ServerSideEncryption, SSEKMSKeyId: o.SSEKMSKeyId,
	})
	if err != nil {
		return err
	}
	w.uploadID = created.UploadId
	return nil
}

func (w *s3Writer) uploadPart(content *part, receipt *types.CompletedPart) error {
	if err := w.begin(); err != nil {
		return err
	}
	uploaded, err := w.client.UploadPart(w.ctx, &s3.UploadPartInput{
		Bucket: w.object.Bucket, Key: w.object.Key, ChecksumAlgorithm: w.object.ChecksumAlgorithm,
		UploadId: w.uploadID, PartNumber: receipt.PartNumber, Body: content.body(),
	})
	if err != nil {
		return err
	}
	content.recycle()
	receipt.ETag = uploaded.ETag
	receipt.ChecksumCRC32 = uploaded.ChecksumCRC32
	return nil
}

func (w *s3Writer) commit(bool) error {
	if len(w.sent) == 0 {
		return w.putWhole()
	}
	if w.err() == nil {
		w.send(nil)
	}
	var receipts []types.CompletedPart
	for _, sent := range w.sent {
		<-sent.done
		receipts = append(receipts, sent.receipt)
	}
	if err := w.err(); err != nil {
		return err
	}
	_, err := w.client.CompleteMultipartUpload(w.ctx, &s3.CompleteMultipartUploadInput{
		Bucket: w.object.Bucket, Key: w.object.Key, UploadId: w.uploadID, MultipartUpload: &types.CompletedMultipartUpload{Parts: receipts},
	})
	if err == nil {
		w.uploadID = nil
	}
	return err
}

func (w *s3Writer) putWhole() error {
	if err := w.mayWrite(); err != nil {
		return err
	}
	object := w.object
	object.Body = w.filling.body()
	if _, err := w.client.PutObject(w.ctx, &object); err != nil {
		return err
	}
	w.filling.recycle()
	return nil
}

func (w *s3Writer) abort() {
	w.cancel()
	for _, sent := range w.sent {
		<-sent.done
	}
	if w.uploadID == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.ctx), abortTimeout)
	defer cancel()
	// If this fails, the parts go when the pack is deleted.
	_, _ = w.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: w.object.Bucket, Key: w.object.Key, UploadId: w.uploadID})
	w.uploadID = nil
}
