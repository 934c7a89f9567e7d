// Hangs and lack of memory, on devices made of plain objects.
import { expect } from 'chai';
import { GpuError, GpuOutOfMemoryError, InputError } from '../../common/errors.ts';
import { defaultMemoryMb } from '../../render/budget.ts';
import { DeviceStatus, waitForGpu } from '../../render/gpu/wait.ts';
import { RecoveringRenderer } from '../../worker/recovering-renderer.ts';

const NEVER = new Promise(() => {});

function fakeGpu(more) {
  let lose;
  const device = { lost: new Promise((resolve) => (lose = resolve)), destroy: () => lose({ message: 'destroyed' }) };
  return { device, software: false, status: new DeviceStatus(device), ...more };
}

const failureOf = (promise) => promise.then(expect.fail, (error) => error);

describe('a wait for the GPU', () => {
  it('ends at its deadline if nothing works', async () => {
    const error = await failureOf(waitForGpu(fakeGpu(), NEVER, 500));
    expect(error).to.be.instanceOf(GpuError);
    expect(error.message).to.include('hangs');
  });

  it('reports lack of memory, and not the errors that follow from it', async () => {
    const gpu = fakeGpu();
    gpu.status.fail('vkAllocateMemory failed with VK_ERROR_OUT_OF_DEVICE_MEMORY');
    const error = await failureOf(waitForGpu(gpu, Promise.reject(new Error('The buffer is invalid.'))));
    expect(error).to.be.instanceOf(GpuOutOfMemoryError);
  });
});

describe('the memory budget', () => {
  function rendererThatFits(limitMb) {
    const log = { budgets: [], recoveries: [], failures: [] };
    const renderer = new RecoveringRenderer(fakeGpu(), {
      memoryMb: 1000,
      reopenGpu: async () => fakeGpu(),
      createRenderer(_, memoryMb) {
        log.budgets.push(memoryMb);
        const draw = async (job) => {
          if (job instanceof Error) throw job;
          if (memoryMb > limitMb) throw new GpuOutOfMemoryError();
          return job;
        };
        return { draw, usage: { trianglesMax: memoryMb, pagesRead: 1, bricksRead: 0 } };
      },
      onRecovered: (memoryMb) => log.recoveries.push(memoryMb),
      onFailure: (error) => log.failures.push(error),
    });
    return { renderer, log };
  }

  it("is three quarters of a card's free memory", () => {
    expect(defaultMemoryMb(fakeGpu({ freeMemoryMb: 80_000 }))).to.equal(60_000);
  });

  it('is halved until the draws fit, once for all that failed together', async () => {
    const { renderer, log } = rendererThatFits(300);
    expect(await Promise.all([renderer.draw('a'), renderer.draw('b')])).to.deep.equal(['a', 'b']);
    expect(log).to.deep.equal({ budgets: [1000, 500, 250], recoveries: [250], failures: [] });
    expect(renderer.usage).to.include({ trianglesMax: 1000, pagesRead: 3 });
  });

  it('has a floor, at which the error names the option', async () => {
    const { renderer } = rendererThatFits(0);
    expect((await failureOf(renderer.draw('a'))).message).to.include('--memory 16');
  });

  it('is left alone for other errors', async () => {
    const { renderer, log } = rendererThatFits(1000);
    expect(await failureOf(renderer.draw(new InputError('bad')))).to.be.instanceOf(InputError);
    expect(log.budgets).to.deep.equal([1000]);
  });
});
