package bus

// BucketStream is the stream behind a key-value bucket. Unlike a get, reading it never misses an acknowledged write.
func (b *Bus) BucketStream(bucket string) Stream { return Stream{Name: "KV_" + bucket, bus: b} }
