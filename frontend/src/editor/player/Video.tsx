/** The original's picture, silent, following the audio. It shows only if the browser can decode it. */
import { useSignal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { type Player, rate } from "./player";

const DRIFT_S = 0.2;

export function Video({ id, player }: { id: number; player: Player }) {
  const element = useRef<HTMLVideoElement>(null);
  const hasPicture = useSignal(false);
  useSignalEffect(() => {
    const [video, seconds] = [element.current, player.time.value];
    const isStill = !player.isPlaying.value && player.audio.paused;
    if (!hasPicture.value || !video) return;
    video.playbackRate = rate.value;
    if (isStill) video.pause();
    else if (video.paused && seconds < video.duration) video.play().catch(() => video.pause());
    const drift = Math.abs(video.currentTime - seconds);
    if (isStill ? drift > 0.01 : drift > DRIFT_S && !video.seeking) video.currentTime = seconds;
  });
  return (
    <video
      ref={element}
      class="video"
      src={`/api/recordings/${id}/video`}
      hidden={!hasPicture.value}
      muted
      playsInline
      preload="metadata"
      onLoadedMetadata={(event) => (hasPicture.value = event.currentTarget.videoWidth > 0)}
      onClick={() => player.toggle()}
    />
  );
}
