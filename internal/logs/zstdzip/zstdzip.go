// Package zstdzip lets package logs read Inspect's archives. It stands apart because its library is a download of 40 MB,
// which the command pays for and the suite does not.
package zstdzip

import (
	"archive/zip"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/rung/rung/internal/logs"
)

// Register teaches archive/zip to unpack Zstandard.
var Register = sync.OnceFunc(func() {
	zip.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstd.WithDecoderMaxWindow(logs.MaxBytes)))
})
